package io.tagcache.sample;

import static io.tagcache.EntryOptions.tags;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tagcache.TagCache;
import io.tagcache.TagCacheManager;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NewsSiteTest {

    private static Site site;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        site = new Site(directory);
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @BeforeEach
    void warmTheCache() {
        site.misses();
        assertThat(site.misses()).isEmpty();
    }

    @Test
    void aNewHeadlineReloadsTheBlocksThatShowIt() {
        site.put("/api/articles/3/headline", "  New lens \n for the lighthouse ");

        assertThat(site.misses()).containsExactly("front");
        assertThat(site.json("/api/front-page", "$[2].headline")).isEqualTo("New lens for the lighthouse");
    }

    @Test
    void aNewNameReachesTheStoryThroughItsInheritedTagAndTheJoin() {
        site.put("/api/authors/1/name", "Sky desk");

        assertThat(site.json("/api/articles/1", "$.author.name")).isEqualTo("Sky desk");
        assertThat(site.json("/api/most-read", "$[0].author")).isEqualTo("Sky desk");
        assertThat(site.json("/api/authors/1", "$.name")).isEqualTo("Sky desk");
        assertThat(site.misses()).isEmpty();
    }

    @Test
    void aWriteWithNoAnnotationReloadsTheListThatItJoinsAndNoOther() {
        send(HttpMethod.POST, "/articles/1/boards/2?text=Storm", ownOrigin());

        assertThat(site.misses()).containsExactly("board-2");
        assertThat(site.get("/").getBody()).contains("<bdi>Storm</bdi>");
        assertThat(send(HttpMethod.POST, "/articles/1/boards/3?text=Storm", ownOrigin()))
                .isEqualTo(404);
        assertThat(site.json("/actuator/tagcache", "$.derivedTags.tables[0].table"))
                .isEqualTo("bulletin");
    }

    @Test
    void thePageShowsTheTagsThatTheEndpointReports() {
        assertThat(site.json("/actuator/tagcache?cache=blocks.story&key=1", "$.inheritedTags"))
                .isEqualTo(List.of("article:1", "author:1"));
        assertThat(site.get("/").getBody()).containsPattern("value=\"author:1\"[^>]*class=\"tag inherited");
    }

    @Test
    void aStampedeMakesOneLoad() {
        assertThat(site.http.post().uri("/api/stampede").retrieve().body(String.class))
                .isEqualTo("{\"readers\":200,\"loads\":1}");
    }

    @Test
    void markupIsEscaped() {
        site.put("/api/articles/5/headline", "<script>alert(1)</script>");

        assertThat(site.get("/articles/5").getBody()).contains("&lt;script&gt;").doesNotContain("<script>");
    }

    @Test
    void badInputIsRefusedWithTheReason() {
        for (String text : List.of("", " \u00a0\t", "x".repeat(101))) {
            ResponseEntity<String> answer = site.put("/api/authors/1/name", text);
            assertThat(answer.getStatusCode()).isEqualTo(HttpStatus.BAD_REQUEST);
            assertThat(answer.getBody()).contains("1 to 100 characters");
        }
        assertThat(site.put("/api/authors/1/name", "a\0b").getBody()).contains("control characters");
        assertThat(site.put("/api/authors/99/name", "Desk").getBody()).contains("There is no author 99");
        assertThat(site.misses()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\u200b", "\ufeff \u2060", "\u00ad", "\ufe0f", "\u3164", "\u2800", "\udb40\udc20"})
    void textWithNothingToSeeIsRefused(String text) {
        assertThat(site.put("/api/articles/2/headline", text).getBody()).contains("one visible character");
    }

    @Test
    void anEmojiCountsAsOneCharacterAndJoinersAreKept() {
        for (String text : List.of("🙂".repeat(100), "👩\u200d🔬")) {
            site.put("/api/articles/2/headline", text);
            assertThat(site.json("/api/articles/2", "$.article.headline")).isEqualTo(text);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/articles/999", "/articles/abc", "/articles/99999999999999999999", "/nope"})
    void aBrowserGetsAPageForAMissingAddress(String address) {
        ResponseEntity<String> page = site.http
                .get()
                .uri(address)
                .accept(MediaType.TEXT_HTML)
                .retrieve()
                .toEntity(String.class);

        assertThat(page.getStatusCode()).isEqualTo(HttpStatus.NOT_FOUND);
        assertThat(page.getBody()).contains("There is no such page", "Back to the front page");
    }

    @Test
    void theApiStillAnswersErrorsWithProblemDetails() {
        assertThat(site.json("/api/articles/999", "$.detail")).isEqualTo("There is no article 999");
        assertThat(site.json("/api/articles/abc", "$.status")).isEqualTo(400);
    }

    @Test
    void browsersMayNotKeepThePage() {
        assertThat(site.get("/").getHeaders().getCacheControl()).isEqualTo("no-store");
    }

    @ParameterizedTest
    @ValueSource(strings = {"https://example.com", "http://127.0.0.1:1", "null"})
    void anotherSiteCanChangeNothing(String origin) {
        assertThat(send(HttpMethod.POST, "/articles/1/author?text=Other", origin))
                .isEqualTo(403);
        assertThat(send(HttpMethod.DELETE, "/actuator/tagcache?tag=author:1", origin))
                .isEqualTo(403);
        assertThat(site.misses()).isEmpty();
    }

    @Test
    void aRequestForAnotherHostNameIsRefused() throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), site.port)) {
            socket.getOutputStream().write("GET / HTTP/1.0\r\nHost: example.com\r\n\r\n".getBytes(US_ASCII));

            assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII))
                    .startsWith("HTTP/1.1 403");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"path:/a//b/../c.json", "größe:日本語 🙂", "a,b;c+d&e=f %2F {g}#h"})
    void theEndpointTakesAnyTextAsATagOrAKey(String text) {
        TagCache cache = site.bean(TagCacheManager.class).getCache("odd/name");
        cache.put(text, "confidential", tags(text));

        assertThat(site.json("/actuator/tagcache?tag={tag}", "$.sample[0].key", text))
                .isEqualTo("'" + text + "'");
        assertThat(site.json("/actuator/tagcache?cache=odd/name&key={key}", "$.tags", text))
                .isEqualTo(List.of(text));
        site.http.delete().uri("/actuator/tagcache?tag={tag}", text).retrieve().toBodilessEntity();

        assertThat(cache.get(text)).isNull();
        assertThat(site.get("/actuator/tagcache?cache=odd/name&key={key}", text).getStatusCode())
                .isEqualTo(HttpStatus.NOT_FOUND);
    }

    @Test
    void theEndpointEvictsSeveralTagsAndNeedsAtLeastOne() {
        assertThat(send(HttpMethod.DELETE, "/actuator/tagcache", ownOrigin())).isEqualTo(400);
        assertThat(send(HttpMethod.DELETE, "/actuator/tagcache?tag=article:3&tag=most-read", ownOrigin()))
                .isEqualTo(200);

        assertThat(site.misses()).containsExactly("front", "most-read");
    }

    @Test
    void theEndpointSaysWhatWasEvictedAndClearsAllCaches() {
        site.bean(TagCacheManager.class).evictTags("author:1");

        assertThat(site.json("/actuator/tagcache", "$.recentEvictions[0].tags")).isEqualTo(List.of("author:1"));
        assertThat(site.json("/actuator/tagcache?cache=blocks.story&key=1", "$.evictedBy.tags"))
                .isEqualTo(List.of("author:1"));
        assertThat(send(HttpMethod.DELETE, "/actuator/tagcache/author:1", ownOrigin()))
                .isEqualTo(400);
        assertThat(send(HttpMethod.DELETE, "/actuator/tagcache/all", ownOrigin()))
                .isEqualTo(200);
        assertThat(site.json("/actuator/tagcache", "$.recentEvictions[0].all")).isEqualTo(true);
        assertThat(site.misses()).contains("front", "most-read");
    }

    @Test
    void bootsOwnEndpointsShowAndClearTheCaches() {
        assertThat((double) site.json(
                        "/actuator/metrics/cache.gets?tag=name:blocks.story&tag=result:hit", "$.measurements[0].value"))
                .isPositive();
        assertThat(send(HttpMethod.DELETE, "/actuator/caches/blocks.frontPage", ownOrigin()))
                .isEqualTo(204);

        assertThat(site.misses()).containsExactly("front");
    }

    @Test
    @Order(Integer.MAX_VALUE) // It ends the Redis that all tests share.
    void withoutRedisTheSiteStaysUpAndSaysSo() {
        site.redis.destroyForcibly();
        await().atMost(Site.PATIENCE)
                .until(() -> site.json("/actuator/health", "$.components.tagcache.status")
                        .equals("DEGRADED"));

        assertThat(site.json("/actuator/health", "$.status")).isEqualTo("UP");
        await().atMost(Site.PATIENCE).until(() -> site.misses().size() == 6);
        assertThat(site.get("/").getBody()).contains("Redis is down");
    }

    private static String ownOrigin() {
        return "http://127.0.0.1:" + site.port;
    }

    private static int send(HttpMethod method, String uri, String origin) {
        return site.http
                .method(method)
                .uri(uri)
                .header("Origin", origin)
                .retrieve()
                .toBodilessEntity()
                .getStatusCode()
                .value();
    }
}
