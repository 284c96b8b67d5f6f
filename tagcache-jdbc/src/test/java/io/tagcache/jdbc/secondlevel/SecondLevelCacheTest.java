package io.tagcache.jdbc.secondlevel;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.CacheTags;
import io.tagcache.testing.Node;
import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.util.function.Supplier;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.SharedEntityManagerCreator;

class SecondLevelCacheTest {

    @Test
    void whatHibernatesOwnCacheAnswersIsEvictedByAnyWrite() {
        Node.Builder builder = Node.local()
                .jpa()
                .beans(Country.class)
                .properties(
                        "spring.jpa.hibernate.ddl-auto=update",
                        "spring.jpa.properties.hibernate.cache.region.factory_class=jcache",
                        "spring.jpa.properties.hibernate.javax.cache.missing_cache_strategy=create");
        try (Node node = builder.start()) {
            EntityManager entities =
                    SharedEntityManagerCreator.createSharedEntityManager(node.bean(EntityManagerFactory.class));
            Supplier<String> name = () -> entities.find(Country.class, 1).name;
            node.bean(JdbcTemplate.class).update("insert into country (id, name) values (1, 'Chile')");
            assertThat(name.get()).isEqualTo("Chile");

            try (CacheTags.Recording read = CacheTags.record()) {
                node.cache("countries").get(1, name::get);
                assertThat(read.tags()).contains("sql", "sql:*");
            }
        }
    }

    @Entity(name = "Country")
    @Cacheable
    @Cache(usage = CacheConcurrencyStrategy.NONSTRICT_READ_WRITE)
    static class Country {

        @Id
        Integer id;

        String name;
    }
}
