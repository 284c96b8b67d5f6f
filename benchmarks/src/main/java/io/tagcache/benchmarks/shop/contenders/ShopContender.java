package io.tagcache.benchmarks.shop.contenders;

import java.util.Locale;
import java.util.Map;

/** A way to cache the shop. */
public enum ShopContender {
    NONE("no cache", Role.BASELINE, DatabaseShop.class),
    REDIS("RedisCacheManager", Role.PEER, RedisCacheShop.class),
    SETS("hand-written tag sets", Role.PEER, TagSetsShop.class),
    JETCACHE("JetCache", Role.PEER, JetCacheShop.class),
    HIBERNATE("Hibernate on Redisson", Role.PEER, HibernateShop.class),
    NAMED("tagcache, named tags", Role.TAGCACHE, NamedTagsShop.class),
    DERIVED("tagcache, derived tags", Role.TAGCACHE, UntaggedShop.class),
    JOURNAL("tagcache, derived tags and the journal", Role.TAGCACHE, UntaggedShop.class),
    LIMIT("the limit", Role.LIMIT, LimitShop.class),
    /** Shows that stale reads are found. */
    UNEVICTED("control: nothing is evicted", Role.CONTROL, UntaggedShop.class),
    /** Shows that a list is found stale if only its members or their places are out of date. */
    UNORDERED("control: only changed products are evicted", Role.CONTROL, UnorderedShop.class);

    private final String title;
    private final Role role;
    private final Class<?> configuration;

    ShopContender(String title, Role role, Class<?> configuration) {
        this.title = title;
        this.role = role;
        this.configuration = configuration;
    }

    /** Returns the contender of that name, in any case. */
    public static ShopContender named(String name) {
        return valueOf(name.trim().toUpperCase(Locale.ROOT));
    }

    public String title() {
        return title;
    }

    public Role role() {
        return role;
    }

    public Class<?> configuration() {
        return configuration;
    }

    public boolean usesTagcache() {
        return role == Role.TAGCACHE || role == Role.CONTROL;
    }

    public boolean hasLocalTier() {
        return usesTagcache() || this == JETCACHE || this == LIMIT;
    }

    public boolean derivesTags() {
        return this == DERIVED || this == JOURNAL;
    }

    public Map<String, Object> properties() {
        return Map.of(
                this == JOURNAL ? "tagcache.jdbc.journal.install" : "tagcache.jdbc.enabled",
                derivesTags(),
                "spring.jpa.properties.hibernate.cache.use_second_level_cache",
                this == HIBERNATE,
                "spring.jpa.properties.hibernate.cache.use_query_cache",
                this == HIBERNATE);
    }

    /** What a contender is in the run for. */
    public enum Role {
        BASELINE,
        PEER,
        TAGCACHE,
        /** Shows what is left to gain. */
        LIMIT,
        /** Is stale on purpose, and runs only if it is named. */
        CONTROL
    }
}
