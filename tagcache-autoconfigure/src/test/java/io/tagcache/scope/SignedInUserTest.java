package io.tagcache.scope;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.springframework.security.core.authority.AuthorityUtils.createAuthorityList;

import io.tagcache.CacheScope;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.core.userdetails.User;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A method that reads Spring Security's context is kept for each user, with no scope declared. */
@ExtendWith(OutputCaptureExtension.class)
class SignedInUserTest {

    @AfterEach
    void restoreTheHolder() {
        SecurityContextHolder.clearContext();
        SecurityContextHolder.setStrategyName(SecurityContextHolder.MODE_THREADLOCAL);
    }

    private static Node.Builder application() {
        return Node.local().beans(Form.Rows.class, Members.class);
    }

    private static Authentication user(Object principal, String... roles) {
        return UsernamePasswordAuthenticationToken.authenticated(principal, null, createAuthorityList(roles));
    }

    private static <T> T as(Authentication user, Supplier<T> work) {
        SecurityContextHolder.setContext(new SecurityContextImpl(user));
        try {
            return work.get();
        } finally {
            SecurityContextHolder.clearContext();
        }
    }

    private static String addressOf(SecurityContext context) {
        Authentication user = context.getAuthentication();
        return (user == null ? "nobody" : user.getName()) + " " + UUID.randomUUID();
    }

    private static String address() {
        return addressOf(SecurityContextHolder.getContext());
    }

    private static String forAll() {
        return UUID.randomUUID().toString();
    }

    private static Authentication named(String name) {
        return name.equals("nobody") ? null : user(new User(name, forAll(), List.of()));
    }

    /** The first caller is anonymous, and every call has a new authentication. Each user's first call is the only load. */
    private static void assertEachHasTheirOwn(Function<Authentication, String> call) {
        List<String> names = List.of("nobody", "ann", "bob");
        List<String> first = names.stream().map(name -> call.apply(named(name))).toList();

        assertThat(first).map(value -> value.split(" ", -1)[0]).isEqualTo(names);
        assertThat(names).map(name -> call.apply(named(name))).isEqualTo(first);
    }

    private static void assertEachHasTheirOwn(Supplier<String> call) {
        assertEachHasTheirOwn(user -> as(user, call));
    }

    @ParameterizedTest
    @EnumSource
    void eachUserHasTheirOwnValueAndOneLineSaysSo(Form form, CapturedOutput log) {
        try (Node node = application().start()) {
            Supplier<String> call = () -> form.call(node, "address", SignedInUserTest::address);
            assertEachHasTheirOwn(call);
            String before = as(named("ann"), call);

            node.cache("rows").evict("address");

            assertThat(as(named("ann"), call)).isNotEqualTo(before);
            assertThat(log.getAll().lines().filter(line -> line.contains("kept for each user")))
                    .hasSize(1);
        }
    }

    @Test
    void aNodeThatHasYetToLearnItServesNobodyAnothersValue() {
        Node.Builder application = Node.on(RedisServer.shared()).steady().beans(Form.Rows.class);
        try (Node first = application.start()) {
            Form.SINGLE.call(first, "address", SignedInUserTest::address);
            String anns = as(named("ann"), () -> Form.SINGLE.call(first, "address", SignedInUserTest::address));
            first.awaitFills();

            try (Node later = application.start()) {
                Supplier<String> call = () -> Form.SINGLE.call(later, "address", SignedInUserTest::address);
                assertThat(as(named("bob"), call)).startsWith("bob");
                assertThat(as(named("ann"), call)).isEqualTo(anns);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallerWhoWaitsForTheFirstLoadGetsNeitherItsValueNorItsFailure(boolean fails) {
        try (Node node = application().start()) {
            Gate loading = new Gate();
            Background<String> ann = Background.call(() -> as(
                    named("ann"),
                    () -> Form.SINGLE.call(node, "address", () -> {
                        String address = loading.passWith(address());
                        if (fails) {
                            throw new IllegalStateException(address);
                        }
                        return address;
                    })));
            loading.awaitReached();
            Background<String> bob = Background.waiter(
                    node.cache("rows"),
                    () -> as(named("bob"), () -> Form.SINGLE.call(node, "address", SignedInUserTest::address)));

            loading.open();

            assertThat(bob.join()).startsWith("bob");
            if (fails) {
                assertThatIllegalStateException().isThrownBy(ann::join);
            }
        }
    }

    @Test
    void aMethodThatCallsOneIsKeptForEachUserTooUnlessEitherSaysThatItIsForEveryone() {
        try (Node node = application().start()) {
            Members members = node.bean(Members.class);
            Supplier<String> inner = () -> Form.SINGLE.call(node, "inner", SignedInUserTest::address);
            assertEachHasTheirOwn(() -> Form.CACHEABLE.call(node, "on a miss", () -> inner.get() + forAll()));
            assertEachHasTheirOwn(() -> Form.FUTURE.call(node, "on a hit", () -> inner.get() + forAll()));

            Supplier<String> outerForAll = () -> members.shared("outer", inner);
            Supplier<String> innerForAll = () ->
                    Form.BATCH.call(node, "page", () -> members.shared("inner", SignedInUserTest::address) + forAll());
            assertThat(as(named("ann"), outerForAll)).isEqualTo(as(named("bob"), outerForAll));
            assertThat(as(named("ann"), innerForAll)).isEqualTo(as(named("bob"), innerForAll));
        }
    }

    @Test
    void usersOfOneNameDifferByTheirRolesAndTheirPrincipals() {
        try (Node node = application().start()) {
            Supplier<String> call = () -> Form.SINGLE.call(node, "address", SignedInUserTest::address);

            assertThat(List.of(
                            user("admin"),
                            user("admin", "ROLE_A"),
                            user(new Member("acme")),
                            user(new Member("globex"))))
                    .map(user -> as(user, call))
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aCheckOfTheCachedMethodRunsForEveryCallAndOneInsideItMakesItsValuePerUser() {
        try (Node node = application().beans(Secured.class).start()) {
            Members members = node.bean(Members.class);
            Supplier<String> outer = () -> Form.SINGLE.call(node, "outer", members::report);

            assertThat(as(user("ann", "ROLE_STAFF"), members::report))
                    .isEqualTo(as(user("bob", "ROLE_STAFF"), members::report))
                    .isEqualTo(as(user("ann", "ROLE_STAFF"), outer));
            assertThatExceptionOfType(AccessDeniedException.class).isThrownBy(() -> as(user("eve"), members::report));
            assertThatExceptionOfType(AccessDeniedException.class).isThrownBy(() -> as(user("eve"), outer));
        }
    }

    @Test
    void aScopeThatReadsTheContextKeepsItsOwnCallersTogether() {
        CacheScope role = () -> SecurityContextHolder.getContext()
                .getAuthentication()
                .getAuthorities()
                .toString();
        try (Node node = application().bean(CacheScope.class, role).start()) {
            Supplier<String> outer = () ->
                    Form.SINGLE.call(node, "outer", () -> Form.CACHEABLE.call(node, "inner", () -> "") + forAll());

            assertThat(as(user("ann", "ROLE_A"), outer)).isEqualTo(as(user("bob", "ROLE_A"), outer));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {SecurityContextHolder.MODE_INHERITABLETHREADLOCAL, SecurityContextHolder.MODE_GLOBAL})
    void aStrategyThatIsSetLaterIsWatchedAlsoOnAThreadThatTheMethodStarts(String strategy) {
        try (Node node = application().start()) {
            SecurityContextHolder.setStrategyName(strategy);

            assertEachHasTheirOwn(() -> Form.SINGLE.call(
                    node,
                    "address",
                    () -> Background.call(SignedInUserTest::address).join()));
        }
    }

    @Test
    void aStrategyThatIsABeanIsWatched() {
        try (Node node = application().beans(OwnStrategy.class).start()) {
            OwnStrategy strategy = node.bean(OwnStrategy.class);

            assertEachHasTheirOwn(user -> {
                strategy.setContext(new SecurityContextImpl(user));
                return Form.SINGLE.call(node, "address", () -> addressOf(strategy.getContext()));
            });
        }
    }

    @Test
    void aUserThatIsPassedToAnotherThreadCountsIfItIsReadThereOrMayBe() {
        ExecutorService noBean = Executors.newSingleThreadExecutor();
        noBean.execute(() -> {});
        try (Node node = application().beans(SecuredPool.class).start()) {
            Executor bean = node.bean(ThreadPoolTaskExecutor.class);
            Executor delegating = new DelegatingSecurityContextExecutor(noBean);
            Supplier<String> unread = () -> Form.BATCH.call(
                    node,
                    "unread",
                    () -> supplyAsync(SignedInUserTest::forAll, bean).join());

            assertEachHasTheirOwn(() -> Form.SINGLE.call(
                    node,
                    "bean",
                    () -> supplyAsync(SignedInUserTest::address, bean).join()));
            assertEachHasTheirOwn(() -> Form.CACHEABLE.call(
                    node,
                    "no bean",
                    () -> supplyAsync(SignedInUserTest::address, delegating).join()));
            assertThat(as(named("ann"), unread)).isEqualTo(as(named("bob"), unread));
        } finally {
            noBean.shutdown();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theReactiveHolderIsWatchedAlsoInANestedCallAndOnAnEventLoop(boolean eventLoop) {
        try (Node node = application().start()) {
            Members members = node.bean(Members.class);
            Mono<String> inner = members.inner();
            Function<Mono<String>, Function<Authentication, String>> subscribe =
                    call -> user -> call.subscribeOn(eventLoop ? Schedulers.parallel() : Schedulers.immediate())
                            .contextWrite(context ->
                                    user == null ? context : ReactiveSecurityContextHolder.withAuthentication(user))
                            .block();

            assertEachHasTheirOwn(subscribe.apply(members.outer("on a miss", inner.map(own -> own + forAll()))));
            assertEachHasTheirOwn(subscribe.apply(inner));
            assertThat(subscribe.apply(members.unread()).apply(named("ann")))
                    .isEqualTo(subscribe.apply(members.unread()).apply(named("bob")));
        }
    }

    record Member(String tenant) {

        @Override
        public String toString() {
            return "admin";
        }
    }

    static class Members {

        @CacheTagged(key = "#key", scoped = false)
        String shared(String key, Supplier<String> work) {
            return work.get();
        }

        @PreAuthorize("hasRole('STAFF')")
        @CacheTagged("reports")
        String report() {
            return forAll();
        }

        @CacheTagged("members")
        Mono<String> inner() {
            return ReactiveSecurityContextHolder.getContext()
                    .defaultIfEmpty(new SecurityContextImpl())
                    .map(SignedInUserTest::addressOf);
        }

        @CacheTagged(key = "#key")
        Mono<String> outer(String key, Mono<String> work) {
            return work;
        }

        @CacheTagged("members")
        Mono<String> unread() {
            return Mono.just(forAll());
        }
    }

    @EnableMethodSecurity
    @Configuration(proxyBeanMethods = false)
    static class Secured {}

    @Configuration(proxyBeanMethods = false)
    static class SecuredPool {

        @Bean
        ThreadPoolTaskExecutor pool() {
            ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
            pool.setTaskDecorator(DelegatingSecurityContextRunnable::new);
            return pool;
        }
    }

    static class OwnStrategy implements SecurityContextHolderStrategy {

        private SecurityContext context = createEmptyContext();

        @Override
        public void clearContext() {
            context = createEmptyContext();
        }

        @Override
        public SecurityContext getContext() {
            return context;
        }

        @Override
        public void setContext(SecurityContext context) {
            this.context = context;
        }

        @Override
        public SecurityContext createEmptyContext() {
            return new SecurityContextImpl();
        }
    }
}
