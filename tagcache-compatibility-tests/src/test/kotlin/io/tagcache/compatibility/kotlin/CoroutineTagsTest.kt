package io.tagcache.compatibility.kotlin

import io.tagcache.CacheTags
import io.tagcache.annotation.CacheTagged
import io.tagcache.testing.Node
import io.tagcache.testing.RedisServer
import java.util.concurrent.CompletableFuture
import java.util.concurrent.Executors
import java.util.concurrent.atomic.AtomicInteger
import kotlin.concurrent.thread
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.asCoroutineDispatcher
import kotlinx.coroutines.async
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.flow.single
import kotlinx.coroutines.future.await
import kotlinx.coroutines.future.future
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.DynamicTest.dynamicTest
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestFactory
import org.junit.jupiter.api.TestInstance
import reactor.core.publisher.Mono

typealias Work = suspend () -> Any?

private val ownThreads = Executors.newCachedThreadPool { Thread(it).apply { isDaemon = true } }.asCoroutineDispatcher()

/** The code of its coroutine is in no class that has a cached function. */
object Elsewhere {
    fun asMono(work: Work) = mono(ownThreads) { work() }
}

/** Runs the work in each kind of place where a cached Kotlin function can have code. The result counts the loads. */
open class Pages {
    private val loads = AtomicInteger()

    private suspend fun load(work: Work): Int {
        delay(1)
        work()
        return loads.incrementAndGet()
    }

    @CacheTagged(key = "#id")
    open suspend fun direct(id: String, work: Work) = load(work)

    @CacheTagged(key = "#id")
    open suspend fun onIo(id: String, work: Work) = withContext(Dispatchers.IO) { load(work) }

    @CacheTagged(key = "#id")
    open suspend fun onExecutor(id: String, work: Work) = withContext(ownThreads) { load(work) }

    @CacheTagged(key = "#id")
    open suspend fun inChild(id: String, work: Work) = coroutineScope { async(Dispatchers.Default) { load(work) }.await() }

    @CacheTagged(key = "#id")
    open suspend fun awaitingMono(id: String, work: Work): Int = mono { load(work) }.awaitSingle()

    @CacheTagged(key = "#id")
    open suspend fun awaitingOthersMono(id: String, work: Work): Int {
        Elsewhere.asMono(work).awaitSingle()
        return load {}
    }

    @CacheTagged(key = "#id")
    open fun asMono(id: String, work: Work): Mono<Int> = mono { load(work) }

    @CacheTagged(key = "#id")
    open fun asMonoOnExecutor(id: String, work: Work): Mono<Int> = mono(ownThreads) { load(work) }

    @CacheTagged(key = "#id")
    open fun asFuture(id: String, work: Work): CompletableFuture<Int> = CoroutineScope(ownThreads).future { load(work) }

    @CacheTagged(key = "#id")
    open fun asDeferred(id: String, work: Work): Deferred<Int> = CoroutineScope(ownThreads).async { load(work) }

    @CacheTagged(key = "#id")
    open fun asMonoOnIo(id: String, work: Work): Mono<Int> = mono { withContext(Dispatchers.IO) { load(work) } }.map { it }

    @CacheTagged(key = "#id")
    open fun asFlow(id: String, work: Work): Flow<Int> = flow { emit(load(work)) }.flowOn(Dispatchers.IO)
}

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CoroutineTagsTest {

    open class Parts {
        @CacheTagged("#tag")
        open fun blocking(tag: String) = tag

        @CacheTagged("#tag")
        open suspend fun suspending(tag: String) = tag

        @CacheTagged("#tag")
        open fun reactive(tag: String): Mono<String> = Mono.just(tag)

        @CacheTagged("#tag")
        open fun future(tag: String): CompletableFuture<String> = CompletableFuture.completedFuture(tag)
    }

    private val node = Node.on(RedisServer.shared()).steady().beans(Pages::class.java, Parts::class.java).start()
    private val pages = node.bean(Pages::class.java)
    private val parts = node.bean(Parts::class.java)

    private val places = mapOf<String, suspend (String, Work) -> Int>(
        "a suspend function" to { id, work -> pages.direct(id, work) },
        "Dispatchers.IO" to { id, work -> pages.onIo(id, work) },
        "an executor" to { id, work -> pages.onExecutor(id, work) },
        "a child coroutine" to { id, work -> pages.inChild(id, work) },
        "an awaited mono" to { id, work -> pages.awaitingMono(id, work) },
        "a returned mono" to { id, work -> pages.asMono(id, work).awaitSingle() },
        "Dispatchers.IO in a mono" to { id, work -> pages.asMonoOnIo(id, work).awaitSingle() },
        "another class's awaited mono" to { id, work -> pages.awaitingOthersMono(id, work) },
        "a mono on an executor" to { id, work -> pages.asMonoOnExecutor(id, work).awaitSingle() },
        "a future" to { id, work -> pages.asFuture(id, work).await() },
        "a deferred" to { id, work -> pages.asDeferred(id, work).await() },
        "a flow" to { id, work -> pages.asFlow(id, work).single() },
    )

    private val sources = mapOf<String, suspend (String) -> Any?>(
        "CacheTags.add" to { tag -> CacheTags.add(tag) },
        "a blocking read" to { tag -> parts.blocking(tag) },
        "a suspending read" to { tag -> parts.suspending(tag) },
        "a reactive read" to { tag -> parts.reactive(tag).awaitSingle() },
        "a future read" to { tag -> parts.future(tag).await() },
    )

    @AfterAll
    fun stop() = node.close()

    @TestFactory
    fun `no tag is lost`() = places.flatMap { (place, page) ->
        sources.flatMap { (source, tagWith) ->
            listOf("cold", "warm").map { state ->
                val tag = "$source in $place, $state"
                dynamicTest(tag) {
                    runBlocking {
                        if (state == "warm") tagWith(tag)
                        val first = page(tag) { tagWith(tag) }
                        assertThat(page(tag) {}).describedAs(tag).isEqualTo(first)

                        node.manager().evictTags(tag)

                        assertThat(page(tag) {}).describedAs(tag).isGreaterThan(first)
                    }
                }
            }
        }
    }

    @Test
    fun `a suspend function does not get the tags of other loads or of suspending reads`() = runBlocking<Unit> {
        val first = whileLoading({ pages.onIo("alone", it) }) {
            pages.onIo("other") { CacheTags.add("unrelated") }
            pages.onIo("another") { parts.blocking("unrelated") }
            parts.suspending("unrelated")
        }
        node.manager().evictTags("unrelated")

        assertThat(pages.onIo("alone") {}).isEqualTo(first)
    }

    @Test
    fun `a mono does not get the tags of reads that are known not to be its own`() = runBlocking<Unit> {
        val first = whileLoading({ pages.asMono("alone", it).awaitSingle() }) {
            thread { repeat(2) { parts.blocking("elsewhere") } }.join()
            withContext(Dispatchers.IO) {
                repeat(2) { parts.suspending("elsewhere") + parts.reactive("elsewhere").awaitSingle() }
            }
        }
        node.manager().evictTags("elsewhere")

        assertThat(pages.asMono("alone") {}.awaitSingle()).isEqualTo(first)
    }

    private suspend fun whileLoading(page: suspend (Work) -> Int, meanwhile: Work) = coroutineScope {
        val began = CompletableDeferred<Unit>()
        val done = CompletableDeferred<Unit>()
        val load = async {
            page {
                began.complete(Unit)
                done.await()
            }
        }
        began.await()
        meanwhile()
        done.complete(Unit)
        load.await()
    }
}
