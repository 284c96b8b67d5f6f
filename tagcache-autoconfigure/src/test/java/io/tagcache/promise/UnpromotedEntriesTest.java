package io.tagcache.promise;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Entries whose node was lost before it had promoted them. Only the log can vouch for those. */
@Timeout(120)
class UnpromotedEntriesTest {

    private static final List<String> KEYS = List.of("kept", "by tag", "by key");

    private final RedisServer server = RedisServer.shared();
    private final TcpProxy proxy = TcpProxy.to(server);
    private final Node.Builder application = Node.on(server).patient();
    private Node other;
    private Node lost;

    @BeforeEach
    void fillAndLoseTheNode() {
        other = application.start();
        lost = application.via(proxy).start();
        Gate promotion = proxy.holdRequest(ProxiedPair.step("attach"));
        lost.cache("c")
                .getAll(KEYS, key -> tags(key), missing -> Map.of("kept", "old", "by tag", "old", "by key", "old"));
        promotion.awaitReached();
        proxy.refuse();
    }

    @AfterEach
    void stopNodes() {
        lost.close();
        other.close();
        proxy.close();
    }

    @Test
    void theyExpireSoon() {
        assertThat(server.keys(other.prefix() + ":1:e*"))
                .hasSameSizeAs(KEYS)
                .allMatch(entry -> server.admin().ttl(entry) <= 120);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nodeThatStartsLaterReadsThoseThatWereNotEvicted(boolean near) {
        // The entry comes back as a late fill would bring it.
        String entry = other.prefix() + ":1:e{kc:'by key'}";
        byte[] late = server.admin().dump(entry);
        other.manager().evictTags("by tag");
        other.cache("c").evict("by key");
        server.admin().restore(entry, 60_000, late);

        try (Node fresh = Node.on(server)
                .patient()
                .properties("tagcache.key-prefix=" + other.prefix(), "tagcache.near.enabled=" + near)
                .start()) {
            await().until(() -> fresh.cache("c").get("kept") != null);

            for (Node reader : List.of(fresh, other)) {
                assertThat(KEYS)
                        .map(key -> reader.cache("c").get(key, String.class))
                        .containsExactly("old", null, null);
            }
        }
    }

    @Test
    void theyAreMissesOnceTheLogHasRunPastTheirStamp() {
        other.manager().evictTags("by tag");
        other.manager()
                .evictTags(IntStream.range(0, 80_000).mapToObj(i -> "other" + i).toArray(String[]::new));

        assertThat(other.cache("c").get("by tag")).isNull();
    }
}
