package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Import;

/** The catalog injects a TagCacheManager. scripts/consumer-test rewrites the two imports that Boot 4 has moved. */
class SliceTest {

    @Import(Catalog.class)
    abstract static class Slice {

        @Autowired
        Catalog catalog;

        @Test
        void methodsJustRun() {
            catalog.evict("catalog");
            assertThat(catalog.product(7)).isEqualTo(catalog.product(7));
            assertThat(catalog.price(7)).isEqualTo(catalog.price(7));
            assertThat(catalog.takeLoads()).isEqualTo(4);
        }
    }

    /** Does for a slice what the annotation does on an application class. */
    @EnableCaching
    static class CachingEnabled {}

    @Nested
    @DataJpaTest
    class Jpa extends Slice {}

    @Nested
    @DataJpaTest
    @Import(CachingEnabled.class)
    class JpaWithCachingEnabled extends Slice {}

    @Nested
    @WebMvcTest
    class Web extends Slice {}

    @Nested
    @WebMvcTest
    @Import(CachingEnabled.class)
    class WebWithCachingEnabled extends Slice {}
}
