package io.tagcache.benchmarks.sql.orders;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;

interface OrderMapper {

    @Select("""
            select o.id, o.order_no, o.status, o.total, o.updated_at, c.name as customer, s.tracking_no
            from orders o
            join customer c on c.id = o.customer_id
            left join shipment s on s.order_id = o.id
            where o.order_no = #{number}""")
    OrderService.Header findByNumber(String number);

    @Select("""
            select p.sku, p.name, i.quantity, i.unit_price
            from order_item i join product p on p.id = i.product_id
            where i.order_id = #{orderId} order by i.id""")
    List<OrderService.Item> findItems(long orderId);

    @Select("""
            select o.order_no, o.status, o.total, (select count(*) from order_item i where i.order_id = o.id) as items
            from orders o where o.customer_id = #{customerId}
            order by o.created_at desc, o.id desc limit #{limit} offset #{offset}""")
    List<OrderService.Line> findByCustomer(long customerId, int limit, int offset);

    @Select("select count(*) from orders where customer_id = #{customerId}")
    long countByCustomer(long customerId);

    @Select("""
            select count(*) as orders, coalesce(sum(total), 0) as spent
            from orders where customer_id = #{customerId} and status <> 'CANCELLED'""")
    OrderService.Spending spending(long customerId);

    @Select("select status, count(*) as orders from orders group by status order by status")
    List<OrderService.StatusCount> countByStatus();

    @Insert("""
            insert into orders (order_no, customer_id, status, total, created_at)
            values (#{number}, #{customerId}, 'NEW', #{total}, now())""")
    @Options(useGeneratedKeys = true, keyProperty = "id", keyColumn = "id")
    void insert(NewOrder order);

    @Insert("""
            <script>
            insert into order_item (order_id, product_id, quantity, unit_price) values
            <foreach collection="products" item="product" separator=",">(#{orderId}, #{product.id}, 1, #{product.price})</foreach>
            </script>""")
    void insertItems(long orderId, List<OrderService.Product> products);

    @Update("update orders set status = #{to} where order_no = #{number} and status = #{from}")
    int changeStatus(String number, String from, String to);

    @Update("update orders set status = 'CANCELLED' where status = 'NEW' and created_at < #{before}")
    int cancelUnpaid(LocalDateTime before);

    @Insert("insert into shipment (order_id, tracking_no) values (#{orderId}, #{trackingNumber})")
    void insertShipment(long orderId, String trackingNumber);

    /** An order to insert. MyBatis sets its id. */
    final class NewOrder {

        final String number;
        final long customerId;
        final BigDecimal total;
        long id;

        NewOrder(String number, long customerId, BigDecimal total) {
            this.number = number;
            this.customerId = customerId;
            this.total = total;
        }
    }
}
