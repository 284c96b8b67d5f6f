package io.tagcache.benchmarks.app

import io.tagcache.TagCacheManager
import io.tagcache.annotation.CacheTagged
import java.util.function.LongFunction
import kotlinx.coroutines.runBlocking
import org.springframework.cache.CacheManager
import org.springframework.cache.annotation.Cacheable
import org.springframework.context.annotation.Import

/** Reads an article from a `suspend` function, in a new coroutine for each call. */
@Import(SuspendingReads.Service::class)
class SuspendingReads(private val service: Service, manager: CacheManager) : LongFunction<Article> {

    private val tagged = manager is TagCacheManager

    override fun apply(id: Long): Article = runBlocking { if (tagged) service.tagged(id) else service.cacheable(id) }

    open class Service(private val source: Source) {

        @CacheTagged("articles", "group:#{#id % 100}", "article:#{#id}")
        open suspend fun tagged(id: Long): Article = source.load(id)

        @Cacheable("async")
        open suspend fun cacheable(id: Long): Article = source.load(id)
    }
}
