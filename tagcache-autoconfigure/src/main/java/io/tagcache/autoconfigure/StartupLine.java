package io.tagcache.autoconfigure;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.integration.StartupNote;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.AbstractCacheResolver;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.util.ClassUtils;

/** Logs which manager serves {@code @Cacheable}, since one of the application's own silently takes the place of ours. */
record StartupLine(ApplicationContext context) implements ApplicationListener<ContextRefreshedEvent> {

    private static final Log logger = LogFactory.getLog(StartupLine.class);

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (context.equals(event.getApplicationContext())) {
            Stream<String> notes =
                    context.getBeanProvider(StartupNote.class).orderedStream().map(StartupNote::text);
            logger.info(Stream.concat(Stream.of("@Cacheable is served by " + server() + "."), notes)
                    .collect(Collectors.joining(" ")));
        }
    }

    private String server() {
        CacheAspectSupport caching =
                context.getBeanProvider(CacheAspectSupport.class).getIfUnique();
        CacheResolver resolver = caching == null ? null : caching.getCacheResolver();
        if (!(resolver instanceof AbstractCacheResolver byName)) {
            return "the application's own " + (resolver == null ? "cache interceptors" : nameOf(resolver));
        }
        CacheManager manager = byName.getCacheManager();
        return manager instanceof DefaultTagCacheManager
                ? "tagcache"
                : "the application's own " + nameOf(manager) + ", and not directly by tagcache";
    }

    private static String nameOf(Object bean) {
        return ClassUtils.getShortName(ClassUtils.getUserClass(bean));
    }
}
