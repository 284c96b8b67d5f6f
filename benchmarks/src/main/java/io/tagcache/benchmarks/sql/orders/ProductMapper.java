package io.tagcache.benchmarks.sql.orders;

import java.math.BigDecimal;
import java.util.List;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;

interface ProductMapper {

    @Select("select id, sku, name, price, stock from product where sku = #{sku}")
    OrderService.Product findBySku(String sku);

    @Select("""
            select p.sku, p.name, p.price, b.name as brand
            from product p left join brand b on b.id = p.brand_id
            where p.category = #{category} and p.active = true
            order by p.name limit #{limit} offset #{offset}""")
    List<OrderService.Offer> findByCategory(String category, int limit, int offset);

    @Select("select count(*) from product where category = #{category} and active = true")
    long countByCategory(String category);

    @Update("update product set stock = stock - #{quantity} where id = #{id} and stock >= #{quantity}")
    int reserve(long id, int quantity);

    @Update("update product set price = #{price} where sku = #{sku}")
    void updatePrice(String sku, BigDecimal price);
}
