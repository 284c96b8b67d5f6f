package io.tagcache.benchmarks.app;

import java.util.Locale;

/** A way to cache {@link Articles}. */
public enum Contender {
    TAGCACHE("tagcache", TagcacheApp.class),
    REDIS("RedisCacheManager", RedisCacheApp.class),
    SETS("hand-written tag sets", TagSetsApp.class),
    CAFFEINE("Caffeine", CaffeineApp.class),
    JETCACHE("JetCache", JetCacheApp.class),
    REDISSON("Redisson", RedissonApp.class),
    BOOT("Boot without tagcache", BootApp.class);

    private final String title;
    private final Class<?> configuration;

    Contender(String title, Class<?> configuration) {
        this.title = title;
        this.configuration = configuration;
    }

    /** Returns the contender of that name, in any case. */
    public static Contender named(String name) {
        return valueOf(name.trim().toUpperCase(Locale.ROOT));
    }

    public String title() {
        return title;
    }

    Class<?> configuration() {
        return configuration;
    }

    /** Returns the nearest thing to the scenario that this contender can do. Rows that agree on it share a figure. */
    public Scenario adapt(Scenario scenario) {
        if (this == TAGCACHE) {
            return scenario;
        }
        Call call = switch (scenario.call()) {
            case NO_TAGS, RESULT_TAGS, DERIVED, NAMED, BESIDE, CACHEABLE, TAG_LIST -> Call.PLAIN;
            case SHARED -> Call.SHAPED;
            case API_TAGS -> Call.API;
            case BATCH -> this == JETCACHE ? Call.BATCH : Call.LOOP;
            default -> scenario.call();
        };
        return scenario.with("call=" + call + " "
                + switch (this) {
                    case CAFFEINE -> "tags=3 store=local";
                    case JETCACHE -> "tags=3";
                    case SETS -> "near=false";
                    default -> "tags=3 near=false";
                });
    }
}
