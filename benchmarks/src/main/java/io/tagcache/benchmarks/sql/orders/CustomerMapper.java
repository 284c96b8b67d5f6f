package io.tagcache.benchmarks.sql.orders;

import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;

interface CustomerMapper {

    @Select("select id, email, name, address from customer where email = #{email}")
    OrderService.Customer findByEmail(String email);

    @Update("update customer set address = #{address} where id = #{id}")
    void updateAddress(long id, String address);
}
