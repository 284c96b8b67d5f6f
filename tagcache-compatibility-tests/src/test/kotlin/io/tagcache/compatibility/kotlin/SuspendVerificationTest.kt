package io.tagcache.compatibility.kotlin

import io.tagcache.StaleValueException
import io.tagcache.annotation.CacheTagged
import io.tagcache.testing.Node
import io.tagcache.testing.RedisServer
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatExceptionOfType
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.Timeout

@Timeout(60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SuspendVerificationTest {

    data class Article(val title: String)

    open class Articles {
        @CacheTagged(key = "#id", tags = ["article:#{#id}"])
        open suspend fun article(id: Long, title: String): Article {
            yield()
            return Article(title)
        }
    }

    open class Pages(private val articles: Articles) {
        @CacheTagged(key = "#id")
        open suspend fun page(id: Long, title: String): String {
            yield()
            return "<h1>${articles.article(id, title).title}"
        }
    }

    private fun verifying(onStale: String) = Node.on(RedisServer.shared()).steady()
        .beans(Articles::class.java, Pages::class.java)
        .properties("tagcache.verify.rate=1", "tagcache.verify.on-stale=$onStale")
        .start()

    @Test
    fun theCallerOfAStaleFunctionGetsTheFreshValue() {
        verifying("warn").use { node ->
            fun read(title: String) = runBlocking(Dispatchers.Default) { node.bean(Articles::class.java).article(1, title) }
            read("old")

            assertThat(read("new")).isEqualTo(Article("new"))
        }
    }

    @Test
    fun aNestedFunctionThatIsStaleFailsTheCall() {
        verifying("fail").use { node ->
            fun read(title: String) = runBlocking(Dispatchers.Default) { node.bean(Pages::class.java).page(1, title) }
            read("old")
            assertThat(read("old")).isEqualTo("<h1>old")

            assertThatExceptionOfType(StaleValueException::class.java)
                .isThrownBy { read("new") }
                .withMessageContainingAll("Articles.article", "article:1", "result.title")
            assertThat(read("new")).isEqualTo("<h1>new")
        }
    }
}
