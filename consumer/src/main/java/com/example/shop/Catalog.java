package com.example.shop;

import io.tagcache.CacheTags;
import io.tagcache.TagCacheManager;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

@Service
public class Catalog {

    private final AtomicInteger loads = new AtomicInteger();
    private final TagCacheManager caches;

    Catalog(TagCacheManager caches) {
        this.caches = caches;
    }

    @CacheTagged({"product:#{#id}", "brand:#{#result.brand}"})
    public Product product(long id) {
        loads.incrementAndGet();
        CacheTags.add("catalog");
        return new Product(id, "acme", new ArrayList<>(List.of("red", "blue")));
    }

    @Cacheable("shop.prices")
    @CacheTagged({"catalog", "product:#{#id}"})
    public BigDecimal price(long id) {
        loads.incrementAndGet();
        return BigDecimal.valueOf(id * 100, 2);
    }

    @EvictTags("product:#{#id}")
    public void change(long id) {}

    public void evict(String tag) {
        caches.evictTags(tag);
    }

    /** Returns how many cached methods have run since the last time that this was asked. */
    public int takeLoads() {
        return loads.getAndSet(0);
    }
}
