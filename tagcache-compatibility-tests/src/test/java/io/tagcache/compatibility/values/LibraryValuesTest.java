package io.tagcache.compatibility.values;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson.JSON;
import com.alibaba.fastjson.JSONObject;
import com.baomidou.mybatisplus.core.metadata.IPage;
import com.github.pagehelper.BoundSqlInterceptor;
import com.github.pagehelper.Page;
import com.google.protobuf.Int64Value;
import com.google.protobuf.Struct;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.joda.time.LocalDate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.locationtech.jts.geom.Point;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.authentication.dao.DaoAuthenticationProvider;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.cache.SpringCacheBasedUserCache;
import org.springframework.test.util.ReflectionTestUtils;

/** Cached methods that take and return the classes of libraries, with no setting. */
class LibraryValuesTest {

    static class Methods {

        @Cacheable(cacheNames = "any", key = "#key")
        public Object load(Object key, Callable<Object> source) throws Exception {
            return source.call();
        }

        @Cacheable(cacheNames = "optional", key = "#key")
        public Optional<Object> optional(Object key, Callable<Object> source) throws Exception {
            return Optional.of(source.call());
        }

        @CacheEvict("any")
        public void evict(Object key) {}

        @Cacheable(cacheNames = "dates", key = "'date'")
        public LocalDate date(int day) {
            return new LocalDate(2024, 2, day);
        }

        @Cacheable(cacheNames = "messages", key = "'message'")
        public Struct message(int number) {
            return Samples.struct(number);
        }
    }

    private static Node.Builder builder;
    private static Node node;
    private static Methods methods;

    @BeforeAll
    static void start() {
        builder = Node.on(RedisServer.shared())
                .steady()
                .withoutProperty("tagcache.allowed-packages")
                .beans(Methods.class);
        node = builder.start();
        methods = node.bean(Methods.class);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @SuppressWarnings("unchecked")
    private static <T> T hitFor(T value) throws Exception {
        UUID key = UUID.randomUUID();
        methods.load(key, () -> value);
        return (T) methods.load(key, () -> {
            throw new AssertionError("The value was not cached");
        });
    }

    @Test
    void aMyBatisPlusPageIsCached() throws Exception {
        IPage<String> hit = hitFor(Samples.myBatisPlusPage(2));

        assertThat(hit.getRecords()).containsExactly("row2");
        assertThat(List.of(hit.getCurrent(), hit.getTotal(), hit.getPages())).containsExactly(2L, 42L, 5L);
    }

    @Test
    void aPageHelperListKeepsItsTotal() throws Exception {
        List<String> hit = hitFor(Samples.pageHelperList(2));

        assertThat(hit).containsExactly("row2");
        assertThat(((Page<String>) hit).getTotal()).isEqualTo(42);
    }

    record Reply(int code, List<String> rows) {}

    @Test
    void aPageHelperListThatAQueryHasFilledIsCachedInsideAnotherObject() throws Exception {
        Page<String> page = Samples.pageHelperList(2);
        // PageHelper sets this when it runs the query.
        ReflectionTestUtils.setField(page, "chain", BoundSqlInterceptor.Chain.DO_NOTHING);

        List<String> hit = hitFor(new Reply(200, page)).rows();

        assertThat(hit).containsExactly("row2");
        assertThat(((Page<String>) hit).getTotal()).isEqualTo(42);
    }

    @Test
    void aFastjsonObjectWithAnArrayIsCached() throws Exception {
        JSONObject hit = hitFor(JSON.parseObject("{\"a\":[1,{\"b\":2}]}"));

        assertThat(hit.getJSONArray("a").getJSONObject(1).getIntValue("b")).isEqualTo(2);
    }

    @Test
    void aProtobufMessageWithAMapIsCached() throws Exception {
        assertThat(hitFor(Samples.struct(3)).getFieldsOrThrow("a").getNumberValue())
                .isEqualTo(3);
    }

    @Test
    void aCertificateIsCached() throws Exception {
        X509Certificate hit = (X509Certificate) hitFor(Samples.certificate(1));

        assertThat(hit).isEqualTo(Samples.certificate(1));
        hit.verify(hit.getPublicKey());
    }

    @Test
    void anAttachedJooqRecordIsCached() throws Exception {
        assertThat(hitFor(Database.attachedRecord(7)).get("id")).isEqualTo(7);
        methods.optional("record", () -> Database.attachedRecord(7));
        assertThat(methods.optional("record", () -> "loaded again")).contains(Database.attachedRecord(7));
    }

    @Test
    void aLoadedMyBatisProxyComesBackAsItsPlainClass() throws Exception {
        Database.Book proxy = Database.loadedProxy(7);

        List<Database.Book> hit = hitFor(List.of(proxy, proxy));

        assertThat(proxy).isNotExactlyInstanceOf(Database.Book.class);
        assertThat(hit.get(0)).isExactlyInstanceOf(Database.Book.class).isSameAs(hit.get(1));
        assertThat(hit.get(0).getAuthor()).isEqualTo("author7");
    }

    @Test
    void aJtsPointKeepsItsPrecisionModel() throws Exception {
        Point hit = hitFor(Samples.point(1));

        assertThat(hit.getPrecisionModel().makePrecise(1.234)).isEqualTo(1.2);
    }

    @Test
    void aNodeThatHasCachedNothingReadsTheSerialFormsOfDeclaredTypes() {
        methods.date(1);
        methods.message(1);

        try (Node fresh = builder.start()) {
            assertThat(fresh.bean(Methods.class).date(2)).isEqualTo(new LocalDate(2024, 2, 1));
            assertThat(fresh.bean(Methods.class).message(2)).isEqualTo(Samples.struct(1));
        }
    }

    @Test
    void aJodaDateIsAKeyWhetherOrNotItsHashCodeWasAskedFor() throws Exception {
        LocalDate used = new LocalDate(2024, 2, 29);
        assertThat(used).hasSameHashCodeAs(new LocalDate(2024, 2, 29));

        methods.load(new LocalDate(2024, 2, 29), () -> "first");

        assertThat(methods.load(used, () -> "second")).isEqualTo("first");
        assertThat(methods.load(used.plusDays(1), () -> "third")).isEqualTo("third");
    }

    @Test
    void aMessageThatHasBeenSentEvictsAnEqualOne() throws Exception {
        Int64Value sent = Int64Value.of(7);
        assertThat(sent.toByteArray()).isNotEmpty();
        methods.load(Int64Value.of(7), () -> "old");
        assertThat(methods.load(Int64Value.of(7), () -> "new")).isEqualTo("old");

        methods.evict(sent);

        assertThat(methods.load(Int64Value.of(7), () -> "new")).isEqualTo("new");
    }

    @Test
    void springSecurityLogsInFromItsUserCache() {
        AtomicInteger lookups = new AtomicInteger();
        DaoAuthenticationProvider provider = new DaoAuthenticationProvider(name -> {
            lookups.incrementAndGet();
            return User.withUsername(name)
                    .password("{noop}word")
                    .roles("A", "B")
                    .build();
        });
        provider.setUserCache(new SpringCacheBasedUserCache(node.cache("users")));

        for (int i = 0; i < 3; i++) {
            var login = provider.authenticate(UsernamePasswordAuthenticationToken.unauthenticated("user", "word"));
            assertThat(login.getAuthorities()).extracting(Object::toString).contains("ROLE_A", "ROLE_B");
            // The provider manager does this to the user that the cache gave.
            ((User) login.getPrincipal()).eraseCredentials();
        }

        assertThat(lookups).hasValue(1);
    }
}
