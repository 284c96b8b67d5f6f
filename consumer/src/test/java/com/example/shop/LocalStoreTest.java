package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.TagCacheManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "tagcache.store=local")
class LocalStoreTest {

    @Autowired
    TagCacheManager caches;

    @Autowired
    Catalog catalog;

    @BeforeEach
    void emptyTheCaches() {
        caches.clearAll();
    }

    @BeforeEach
    void forgetEarlierLoads() {
        catalog.takeLoads();
    }

    @RepeatedTest(2)
    void eachTestStartsEmptyAndThenHits() {
        assertThat(catalog.product(7)).isEqualTo(catalog.product(7));
        assertThat(catalog.takeLoads()).isOne();
    }

    @Test
    void aChangeEvicts() {
        catalog.product(7);
        catalog.change(7);
        catalog.product(7);

        assertThat(catalog.takeLoads()).isEqualTo(2);
    }
}
