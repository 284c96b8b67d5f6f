package io.tagcache.transaction;

import io.tagcache.TagCache;
import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests of {@link Titles} on each store. A store's site is started once, for all of them. */
@ParameterizedClass
@EnumSource(Site.Store.class)
abstract class OnJdbc {

    private static final Map<Site.Store, Site> sites = new EnumMap<>(Site.Store.class);

    final Site site;
    final Titles titles;
    final TagCache cache;

    OnJdbc(Site.Store store) {
        site = sites.computeIfAbsent(store, unused -> Site.jdbc(store, builder -> builder));
        titles = site.here.bean(Titles.class);
        cache = site.here.cache("titles");
    }

    @BeforeEach
    void forgetEvictions() {
        site.evictions.clear();
    }
}
