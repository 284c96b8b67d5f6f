package io.tagcache.upgrade;

import io.tagcache.TagCacheManager;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.NodeProcess;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;

/** An application that runs on both versions. A command is an action, an id and the value that a load would give. */
record Shop(Products products, TagCacheManager manager) implements NodeProcess.Commands {

    @Override
    public String run(String command) {
        String[] words = command.split(" ", -1);
        String id = words[1];
        switch (words[0]) {
            case "read" -> {
                return products.read(id, words[2]).name();
            }
            case "tag" -> products.evictTag(id, () -> {});
            case "key" -> products.evictKey(id);
            case "put" -> products.put(id, words[2]);
            case "clear" -> manager.getCache("products").clear();
            case "all" -> manager.clearAll();
            case "hang" -> {
                Gate never = new Gate();
                Background.run(() -> products.evictTag(id, never::pass));
                never.awaitReached();
            }
            case "version" -> {
                return TagCacheManager.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .getPath();
            }
            default -> throw new IllegalArgumentException(command);
        }
        return "";
    }

    record Product(String id, String name) {}

    static class Products {

        @CacheTagged(cache = "products", key = "#id", tags = "product:#{#id}")
        public Product read(String id, String name) {
            return new Product(id, name);
        }

        @EvictTags("product:#{#id}")
        public void evictTag(String id, Runnable work) {
            work.run();
        }

        @CacheEvict(cacheNames = "products", key = "#id")
        public void evictKey(String id) {}

        @CachePut(cacheNames = "products", key = "#id")
        public Product put(String id, String name) {
            return new Product(id, name);
        }
    }
}
