package io.tagcache.benchmarks.sql.orders;

import java.sql.Connection;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;
import org.apache.ibatis.executor.statement.StatementHandler;
import org.apache.ibatis.plugin.Interceptor;
import org.apache.ibatis.plugin.Intercepts;
import org.apache.ibatis.plugin.Invocation;
import org.apache.ibatis.plugin.Signature;
import org.mybatis.spring.SqlSessionFactoryBean;
import org.mybatis.spring.annotation.MapperScan;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.data.jpa.JpaRepositoriesAutoConfiguration;
import org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The order service on the defaults of Boot and MyBatis. */
@EnableAutoConfiguration(exclude = {HibernateJpaAutoConfiguration.class, JpaRepositoriesAutoConfiguration.class})
@MapperScan(basePackageClasses = OrderMapper.class)
@Import(OrderService.class)
public class OrderApplication {

    @Bean
    LongAdder statements() {
        return new LongAdder();
    }

    @Bean
    SqlSessionFactoryBean sessions(DataSource dataSource, LongAdder statements) {
        SqlSessionFactoryBean sessions = new SqlSessionFactoryBean();
        sessions.setDataSource(dataSource);
        sessions.setPlugins(new Counter(statements));
        return sessions;
    }

    @Intercepts(
            @Signature(
                    type = StatementHandler.class,
                    method = "prepare",
                    args = {Connection.class, Integer.class}))
    private record Counter(LongAdder statements) implements Interceptor {

        @Override
        public Object intercept(Invocation invocation) throws ReflectiveOperationException {
            statements.increment();
            return invocation.proceed();
        }
    }
}
