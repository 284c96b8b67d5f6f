package io.tagcache.compatibility.recipes;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.CacheTags;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;

class CdnTest {

    /** What the CDN holds, by path. */
    private final Map<String, MockHttpServletResponse> edge = new ConcurrentHashMap<>();

    private final AtomicInteger purges = new AtomicInteger();
    private final SimpleAsyncTaskScheduler scheduler = new SimpleAsyncTaskScheduler();
    private final Node node = Node.on(RedisServer.shared())
            .steady()
            .beans(Authors.class)
            .bean(CdnPurger.class, new CdnPurger(this::purge, scheduler, Duration.ofMillis(200)))
            .start();
    private final Authors authors = node.bean(Authors.class);

    static class Authors {
        private final Map<String, String> names = new ConcurrentHashMap<>();

        @CacheTagged("author:#{#id}")
        public String name(String id) {
            return names.getOrDefault(id, "old");
        }

        @EvictTags("author:#{#id}")
        public void rename(String id) {
            names.put(id, "new");
        }
    }

    static class Wiring {

        @Bean
        FilterRegistrationBean<SurrogateKeyFilter> surrogateKeys() {
            var registration = new FilterRegistrationBean<>(new SurrogateKeyFilter());
            registration.addUrlPatterns("/", "/articles/*");
            return registration;
        }

        @Bean
        CdnPurger cdnPurger(CdnPurger.Cdn cdn, TaskScheduler scheduler) {
            return new CdnPurger(cdn, scheduler, Duration.ofSeconds(10));
        }
    }

    @AfterEach
    void stop() {
        node.close();
        scheduler.close();
    }

    private void purge(List<String> keys) {
        edge.values()
                .removeIf(held -> !Collections.disjoint(
                        keys, List.of(held.getHeader("Surrogate-Key").split(" "))));
        purges.incrementAndGet();
    }

    private static MockHttpServletResponse render(Supplier<String> page) throws IOException, ServletException {
        MockHttpServletResponse response = new MockHttpServletResponse();
        new SurrogateKeyFilter().doFilter(new MockHttpServletRequest("GET", "/"), response, (request, out) -> {
            out.getWriter().print("<p>");
            out.flushBuffer();
            out.getWriter().print(page.get());
        });
        return response;
    }

    @Test
    void aRecordingHasTheTagsOfItsReads() {
        try (CacheTags.Recording read = CacheTags.record()) {
            authors.name("7");
            assertThat(read.tags()).containsExactly("author:7");
        }
    }

    @Test
    void theManualsBeansFilterItsPathsAndPurge() {
        try (Node wired = Node.local()
                .beans(Wiring.class)
                .bean(CdnPurger.Cdn.class, this::purge)
                .bean(TaskScheduler.class, scheduler)
                .start()) {
            FilterRegistrationBean<?> filter = wired.bean(FilterRegistrationBean.class);
            assertThat(filter.getUrlPatterns()).containsExactly("/", "/articles/*");

            wired.manager().evictTags("author:7");
            await().untilAsserted(() -> assertThat(purges).hasPositiveValue());
        }
    }

    @Test
    void aPageHasTheKeysOfAllThatItReadWhetherItMissedOrHit() throws Exception {
        Supplier<String> page = () -> node.cache("pages").get(1, tags("front page"), () -> authors.name("7"));

        for (MockHttpServletResponse response : List.of(render(page), render(page))) {
            assertThat(response.getHeader("Surrogate-Key").split(" "))
                    .containsExactlyInAnyOrder("front+page", "author%3A7");
            assertThat(response.getContentAsString()).isEqualTo("<p>old");
        }
    }

    @Test
    void aWritePurgesThePagesThatShowItWhateverTheTextOfItsTag() throws Exception {
        List<String> ids = List.of("7", "Zoë Q\r\nSet-Cookie: x", "long".repeat(100));
        for (String id : ids) {
            edge.put(id, render(() -> authors.name(id)));
            assertThat(edge.get(id).getHeader("Surrogate-Key")).matches("[!-~]+");
        }
        edge.put("unrelated", render(() -> authors.name("8")));

        ids.forEach(authors::rename);

        await().untilAsserted(() -> assertThat(edge).containsOnlyKeys("unrelated"));
    }

    @Test
    void aWriteIsPurgedTwiceForResponsesThatWereOnTheirWay() {
        authors.rename("7");

        await().untilAsserted(() -> assertThat(purges).hasValue(2));
    }

    @Test
    void aPageWithNoKeysOrTooManyIsKeptOutOfTheCdn() throws Exception {
        List<Supplier<String>> pages = List.of(
                () -> "nothing cached",
                () -> IntStream.range(0, 500)
                        .mapToObj(id -> authors.name("" + id))
                        .toList()
                        .toString());

        for (Supplier<String> page : pages) {
            MockHttpServletResponse response = render(page);
            assertThat(response.getHeader("Surrogate-Key")).isNull();
            assertThat(response.getHeader("Cache-Control")).isEqualTo("private");
        }
    }
}
