package io.tagcache.benchmarks.sql.blog;

import java.util.concurrent.atomic.LongAdder;
import org.hibernate.cfg.JdbcSettings;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.orm.jpa.HibernatePropertiesCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The blog on Boot's defaults. */
@EnableAutoConfiguration
@Import(Blog.class)
public class BlogApplication {

    @Bean
    LongAdder statements() {
        return new LongAdder();
    }

    @Bean
    HibernatePropertiesCustomizer countStatements(LongAdder statements) {
        StatementInspector counter = sql -> {
            statements.increment();
            return sql;
        };
        return properties -> properties.put(JdbcSettings.STATEMENT_INSPECTOR, counter);
    }
}
