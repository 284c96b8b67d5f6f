package io.tagcache.benchmarks.sql.orders;

import io.tagcache.annotation.CacheTagged;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service("orders")
public class OrderService {

    private static final int PAGE_SIZE = 10;

    private final OrderMapper orders;
    private final ProductMapper products;
    private final CustomerMapper customers;

    OrderService(OrderMapper orders, ProductMapper products, CustomerMapper customers) {
        this.orders = orders;
        this.products = products;
        this.customers = customers;
    }

    @CacheTagged
    public Detail order(String number) {
        Header header = orders.findByNumber(number);
        return new Detail(header, orders.findItems(header.id()));
    }

    @CacheTagged
    public Listing<Line> history(long customerId, int page) {
        return new Listing<>(
                orders.findByCustomer(customerId, PAGE_SIZE, page * PAGE_SIZE), orders.countByCustomer(customerId));
    }

    @CacheTagged
    public Spending spending(long customerId) {
        return orders.spending(customerId);
    }

    @CacheTagged
    public Customer customer(String email) {
        return customers.findByEmail(email);
    }

    @CacheTagged
    public Product product(String sku) {
        return products.findBySku(sku);
    }

    @CacheTagged
    public Listing<Offer> catalogue(String category, int page) {
        return new Listing<>(
                products.findByCategory(category, PAGE_SIZE, page * PAGE_SIZE), products.countByCategory(category));
    }

    @CacheTagged
    public List<StatusCount> dashboard() {
        return orders.countByStatus();
    }

    @Transactional
    public void place(String number, long customerId, List<String> skus) {
        List<Product> basket = skus.stream().map(products::findBySku).toList();
        for (Product product : basket) {
            if (products.reserve(product.id(), 1) == 0) {
                throw new IllegalStateException(product.sku() + " is sold out");
            }
        }
        BigDecimal total = basket.stream().map(Product::price).reduce(BigDecimal.ZERO, BigDecimal::add);
        OrderMapper.NewOrder order = new OrderMapper.NewOrder(number, customerId, total);
        orders.insert(order);
        orders.insertItems(order.id, basket);
    }

    public void pay(String number) {
        orders.changeStatus(number, "NEW", "PAID");
    }

    @Transactional
    public void ship(String number) {
        if (orders.changeStatus(number, "PAID", "SHIPPED") == 1) {
            long id = orders.findByNumber(number).id();
            orders.insertShipment(id, "TRACK-" + id);
        }
    }

    /** A scheduled job, which mostly finds nothing to do. */
    public void cancelUnpaid() {
        orders.cancelUnpaid(LocalDateTime.now(ZoneOffset.UTC).minusDays(2));
    }

    public void changePrice(String sku, BigDecimal price) {
        products.updatePrice(sku, price);
    }

    public void changeAddress(long customerId, String address) {
        customers.updateAddress(customerId, address);
    }

    public record Listing<T>(List<T> items, long total) {}

    public record Customer(long id, String email, String name, String address) {}

    public record Product(long id, String sku, String name, BigDecimal price, int stock) {}

    public record Offer(String sku, String name, BigDecimal price, String brand) {}

    public record Header(
            long id,
            String number,
            String status,
            BigDecimal total,
            LocalDateTime updatedAt,
            String customer,
            @Nullable String trackingNumber) {}

    public record Item(String sku, String name, int quantity, BigDecimal unitPrice) {}

    public record Detail(Header header, List<Item> items) {}

    public record Line(String number, String status, BigDecimal total, long items) {}

    public record Spending(long orders, BigDecimal spent) {}

    public record StatusCount(String status, long orders) {}
}
