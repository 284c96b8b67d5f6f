package io.tagcache.internal.aspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.internal.startup.StartupException;
import io.tagcache.testing.Node;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.core.io.support.SpringFactoriesLoader;

/** Each case is a class, compiled as an application would be, that must not start. */
class StartUpValidationTest {

    private static final String IMPORTS = """
            package broken;
            import io.tagcache.annotation.*;
            import java.util.*;
            import java.util.concurrent.*;
            import org.springframework.cache.annotation.*;
            import org.springframework.context.annotation.*;
            import reactor.core.publisher.*;
            """;

    private static final List<Case> CASES = List.of(
            method("@CacheTagged(\"a:#{#id +}\") public int find(long id)", "not valid SpEL"),
            method("@CacheTagged(\"article:#id\") public int find(long id)", "#{#id}"),
            method("@CacheTagged(\"a:#{#idd}\") public int find(long id)", "unknown variable #idd"),
            method("@EvictTags(\"a:#{#idd}\") public void find(long id)", "unknown variable #idd"),
            method("@EvictTags public void find(long id)", "no tags"),
            method("@EvictTags(\"a:#{#result}\") public void find()", "#result"),
            method("@EvictTags(\"a:#{#result}\") public int find(int result)", "#p0"),
            method("@CacheTagged(key = \"#result\") public int find(long id)", "#result"),
            method("@CacheTagged(key = \"#{#id}\") public int find(long id)", "without #{...}"),
            method("@CacheTagged(condition = \"id > 0\") public int find(long id)", "Write #id"),
            method("@Cacheable(cacheNames = \"c\", key = \"'a' + #idd\") public int find(long id)", "#idd"),
            method("@CacheTagged(ttl = \"600\") public int find()", "no unit"),
            method("@CacheTagged(ttl = \"soon\") public int find()", "not a duration"),
            method("@CacheTagged(staleIfError = \"-1m\") public int find()", "out of range"),
            method("@CacheTagged(ttl = \"${missing}\") public int find()", "placeholder"),
            method("@CacheTagged(ttl = \"1m\", refreshAfter = \"2m\") public int find()", "not shorter than ttl"),
            method("@CacheTagged(refreshInBackground = true) public int find()", "no refreshAfter"),
            method("@CacheTagged(staleOn = Exception.class) public int find()", "no staleIfError"),
            method("@CacheTagged private int find()", "private"),
            method("@EvictTags(\"a\") public static int find()", "static"),
            method("@CacheTagged public final int find()", "final"),
            method("@CacheTagged public void find()", "returns nothing"),
            method("@CacheTagged public Mono<Void> find()", "returns nothing"),
            method("@CacheTagged public Object find(kotlin.coroutines.Continuation c)", "suspend"),
            method("@EvictTags(\"a\") public Object find(kotlin.coroutines.Continuation c)", "suspend"),
            method("@Cacheable(\"c\") @CacheTagged(key = \"#id\") public int find(long id)", "'key'"),
            method("@CacheEvict(\"c\") @CacheTagged(\"a\") public int find()", "@EvictTags"),
            method(
                    "@Cacheable(cacheNames = \"c\", cacheManager = \"other\") @CacheTagged public int find()",
                    "another"),
            method("@Cacheable(cacheNames = {\"c\", \"d\"}, sync = true) @CacheTagged public int find()", "sync"),
            method("@CacheTagged(keys = \"#id\") public Map<Long, Long> find(long id)", "collection argument"),
            method("@CacheTagged(keys = \"#ids\") public List<Long> find(List<Long> ids)", "Map"),
            method("@CacheTagged(keys = \"#ids\") public Map<Integer, Long> find(List<Long> ids)", "Integer"),
            method("@CacheTagged(keys = \"#ids\", key = \"1\") public Map<Long, Long> find(Set<Long> ids)", "#key"),
            new Case(
                    "public class %s { @CacheTagged(cache = \"c\") public Long one(long id) { return id; }"
                            + " @CacheTagged(cache = \"c\") public Long two(long id) { return id; }"
                            + " @CacheTagged(cache = \"c\", keys = \"#ids\") public Map<Long, Long> find(Set<Long> ids)",
                    "two(long)"),
            new Case(
                    "public class %s { @CacheTagged(cache = \"c\", keys = \"#ids\") public Map<Long, Long> find(Set<Long> ids)"
                            + " { return null; }"
                            + " @CacheTagged(cache = \"c\", keys = \"#ids\") public Map<Long, String> find(List<Long> ids)",
                    "same keys"),
            besideABatch("@CacheTagged(cache = \"c\", tags = {\"a:#{#id}\", \"b:#{#result}\"})"),
            besideABatch("@CacheTagged(cache = \"c\", key = \"#id\", tags = \"'b:' + #id\")"),
            besideABatch("@Cacheable(\"c\")"),
            new Case("public class %s extends io.tagcache.internal.aspect.Elsewhere { void other()", "package-private"),
            new Case("public final class %s { @CacheTagged public int find()", "final"),
            new Case("@CacheTagged(key = \"1\") public class %s { @CacheTagged public int find()", "on its class"),
            new Case("@Lazy public class %s { @CacheTagged(\"a:{id}\") public int find(long id)", "outside a hole"),
            new Case("@Scope(\"prototype\") public class %s { @CacheTagged private int find()", "private"));

    private static final List<Case> WITHOUT_NAMES = List.of(
            method("@CacheTagged(\"a:#{#id}\") public int find(long id)", "-parameters"),
            method("@Cacheable(cacheNames = \"c\", key = \"'a' + #id\") public int find(long id)", "-parameters"));

    @TempDir
    static Path directory;

    private static URLClassLoader loader;

    record Case(String head, String message) {}

    private static Case method(String declaration, String message) {
        return new Case("public class %s { " + declaration, message);
    }

    private static Case besideABatch(String annotation) {
        return method(
                annotation + " public Long one(long id) { return id; }"
                        + " @CacheTagged(cache = \"c\", keys = \"#ids\", tags = \"a:#{#key}\") public Map<Long, Long> find(Set<Long> ids)",
                "other tags");
    }

    @BeforeAll
    static void compile() throws IOException {
        Path continuation = directory.resolve("Continuation.java");
        Files.writeString(continuation, "package kotlin.coroutines; public interface Continuation {}");
        compile("Named", CASES, "-parameters", continuation.toString());
        compile("Nameless", WITHOUT_NAMES);
        loader =
                new URLClassLoader(new URL[] {directory.toUri().toURL()}, StartUpValidationTest.class.getClassLoader());
    }

    private static void compile(String prefix, List<Case> cases, String... more) throws IOException {
        List<String> command = new ArrayList<>(List.of("-proc:none", "-d", directory.toString()));
        command.addAll(List.of(more));
        for (int i = 0; i < cases.size(); i++) {
            String source = IMPORTS + cases.get(i).head().formatted(prefix + i) + " { throw new Error(); } }";
            command.add(Files.writeString(directory.resolve(prefix + i + ".java"), source)
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, command.toArray(String[]::new)))
                .isZero();
    }

    @AfterAll
    static void close() throws IOException {
        loader.close();
    }

    static Stream<Arguments> mistakes() {
        return Stream.concat(
                CASES.stream().map(each -> arguments(each, "broken.Named" + CASES.indexOf(each))),
                WITHOUT_NAMES.stream().map(each -> arguments(each, "broken.Nameless" + WITHOUT_NAMES.indexOf(each))));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void startUpFailsNamingClassMethodAndCause(Case mistake, String className) throws Exception {
        Node.Builder application = Node.local()
                .beans(loader.loadClass(className))
                .initializer(context -> {
                    context.setClassLoader(loader);
                    if (mistake.head().contains("\"other\"")) {
                        context.registerBean("other", CacheManager.class, () -> new ConcurrentMapCacheManager());
                    }
                });
        assertThat(failureOf(application)).hasMessageContainingAll(className + ".find(", mistake.message());
    }

    static class BeyondTheInterface implements Runnable {
        @Override
        public void run() {}

        @CacheTagged
        public int find() {
            return 0;
        }
    }

    @Test
    void aJdkProxyCannotReachAMethodThatNoInterfaceDeclares() {
        Node.Builder application =
                Node.local().beans(BeyondTheInterface.class).properties("spring.aop.proxy-target-class=false");
        assertThat(failureOf(application)).hasMessageContainingAll("BeyondTheInterface.find(", "interface");
    }

    @Test
    void theFailureReportGivesTheCauseAndTheFix() {
        var failure = failureOf(
                Node.local().beans(BeyondTheInterface.class).properties("spring.aop.proxy-target-class=false"));
        assertThat(SpringFactoriesLoader.forDefaultResourceLocation()
                        .load(FailureAnalyzer.class, (type, name, ex) -> {}))
                .filteredOn(analyzer -> analyzer.getClass().getName().startsWith("io.tagcache"))
                .map(analyzer -> analyzer.analyze(new IllegalStateException(failure)))
                .filteredOn(analysis -> analysis != null)
                .singleElement()
                .satisfies(analysis -> assertThat(analysis.getAction()).isEqualTo(failure.action()));
    }

    private static StartupException failureOf(Node.Builder application) {
        Throwable failure = catchThrowable(() -> application.start().close());
        while (failure != null && failure.getCause() != null) {
            failure = failure.getCause();
        }
        assertThat(failure).isInstanceOf(StartupException.class);
        return (StartupException) failure;
    }
}
