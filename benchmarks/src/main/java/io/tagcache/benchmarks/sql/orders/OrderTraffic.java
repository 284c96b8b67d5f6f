package io.tagcache.benchmarks.sql.orders;

import io.tagcache.benchmarks.sql.Traffic;
import java.math.BigDecimal;
import java.util.List;

/** The order service's customers and staff. The sizes are those of {@code orders.sql}. */
public final class OrderTraffic extends Traffic<OrderService> {

    private static final int CUSTOMERS = 500;
    private static final int PRODUCTS = 1000;
    private static final int CATEGORIES = 20;

    private int placed = 5000;
    private int paid = placed;
    private int shipped = placed;

    @Override
    public Read<OrderService> read() {
        int kind = random.nextInt(100);
        int page = page();
        long customer = popular(CUSTOMERS);
        if (kind < 25) {
            String number = number(popular(placed));
            return new Read<>("order", List.of(number), service -> service.order(number));
        }
        if (kind < 40) {
            return new Read<>("history", List.of(customer, page), service -> service.history(customer, page));
        }
        if (kind < 45) {
            return new Read<>("spending", List.of(customer), service -> service.spending(customer));
        }
        if (kind < 55) {
            String email = "customer" + customer + "@example.com";
            return new Read<>("customer", List.of(email), service -> service.customer(email));
        }
        if (kind < 80) {
            String sku = sku();
            return new Read<>("product", List.of(sku), service -> service.product(sku));
        }
        if (kind < 97) {
            String category = "category-" + popular(CATEGORIES);
            return new Read<>("catalogue", List.of(category, page), service -> service.catalogue(category, page));
        }
        return new Read<>("dashboard", List.of(), OrderService::dashboard);
    }

    @Override
    public void write(OrderService service) {
        int kind = random.nextInt(100);
        if (kind < 8) {
            service.changePrice(sku(), BigDecimal.valueOf(500 + random.nextInt(20_000), 2));
        } else if (kind < 14) {
            service.changeAddress(popular(CUSTOMERS), any(1000) + " High Street");
        } else if (kind < 20) {
            service.cancelUnpaid();
        } else if (kind < 45 && shipped < paid) {
            service.ship(number(++shipped));
        } else if (kind < 70 && paid < placed) {
            service.pay(number(++paid));
        } else {
            List<String> basket = List.of(sku(), sku(), sku()).subList(0, any(3));
            service.place(number(++placed), popular(CUSTOMERS), basket);
        }
    }

    private static String number(int order) {
        return "ORD-" + order;
    }

    private String sku() {
        return "SKU-" + popular(PRODUCTS);
    }
}
