package io.tagcache.jdbc.testing;

import com.baomidou.dynamic.datasource.DynamicRoutingDataSource;
import com.baomidou.dynamic.datasource.annotation.DSTransactional;
import com.baomidou.dynamic.datasource.aop.DynamicDataSourceAnnotationAdvisor;
import com.baomidou.dynamic.datasource.aop.DynamicLocalTransactionInterceptor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** Wires dynamic-datasource as its starter does. The property {@code second-url} adds a target named {@code second}. */
@Configuration(proxyBeanMethods = false)
public class Dynamic {

    @Bean
    DataSource dataSource(Environment environment) {
        Map<String, DataSource> targets = new HashMap<>();
        targets.put("master", Stack.hikari(environment.getRequiredProperty("spring.datasource.url")));
        if (environment.containsProperty("second-url")) {
            targets.put("second", Stack.hikari(environment.getRequiredProperty("second-url")));
        }
        return new DynamicRoutingDataSource(List.of(() -> targets));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor dynamicTransactionAdvisor() {
        return new DynamicDataSourceAnnotationAdvisor(
                new DynamicLocalTransactionInterceptor(true), DSTransactional.class);
    }

    static class Transactions {

        @DSTransactional
        public void run(BooleanSupplier work) {
            if (!work.getAsBoolean()) {
                throw new RolledBack();
            }
        }
    }

    @SuppressWarnings("serial")
    static final class RolledBack extends RuntimeException {}
}
