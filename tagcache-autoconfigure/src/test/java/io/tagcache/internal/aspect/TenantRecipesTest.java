package io.tagcache.internal.aspect;

import static io.tagcache.internal.aspect.CacheAssertions.assertCached;
import static io.tagcache.internal.aspect.CacheAssertions.assertSurvives;
import static io.tagcache.internal.aspect.CacheAssertions.assertTagged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.micrometer.context.ContextRegistry;
import io.tagcache.CacheScope;
import io.tagcache.StaleValueException;
import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Node;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Mono;

/** The examples of docs/how-to/tenants.md, as they stand there. */
class TenantRecipesTest {

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final Database database = new Database();
    private static final Tenants tenants = new Tenants();
    private static final Tenants users = tenants;

    private static Node plain;
    private static Node scoped;

    static class Database extends Counted {

        String setting(String tenant, String name) {
            run();
            return tenant + name;
        }

        List<String> countries() {
            return List.of("read " + run());
        }

        String unread(String user) {
            return user + run();
        }

        String draft(long id) {
            return id + " read " + run();
        }
    }

    public static class Tenants {
        public String current() {
            return TENANT.get();
        }
    }

    static class Site {

        @CacheTagged("setting:#{#name}")
        public String setting(String name) {
            return database.setting(tenants.current(), name);
        }

        @CacheTagged(tags = "countries", scoped = false)
        public List<String> countries() {
            return database.countries();
        }

        @CacheTagged("inbox:#{@users.current()}")
        public String unread() {
            return database.unread(users.current());
        }

        @PreAuthorize("hasRole('EDITOR')")
        @CacheTagged("draft:#{#id}")
        public String draft(long id) {
            return database.draft(id);
        }

        @CacheTagged
        public Mono<String> later() {
            return Mono.fromSupplier(() -> "read " + database.run());
        }
    }

    @CacheTagged("tenant:#{@tenants.current()}")
    public static class Settings {

        @CacheTagged("setting:#{@tenants.current()}:#{#name}")
        public String setting(String name) {
            return database.setting(tenants.current(), name);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableMethodSecurity
    static class Scopes {

        @Bean
        CacheScope tenant(Tenants tenants) {
            return tenants::current;
        }
    }

    private static Node.Builder site() {
        return Node.local().beans(Site.class, Settings.class).initializer(context -> {
            context.registerBean("tenants", Tenants.class, () -> tenants);
            context.registerAlias("tenants", "users");
        });
    }

    @BeforeAll
    static void start() {
        plain = site().start();
        scoped = site().beans(Scopes.class).start();
    }

    @AfterAll
    static void stop() {
        plain.close();
        scoped.close();
    }

    @AfterEach
    void signOut() {
        SecurityContextHolder.clearContext();
        ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
    }

    @Test
    void onlyAScopeKeepsApartTheTenantsOfAMethodThatReadsTheTenantInItsBody() {
        assertThat(asEach(() -> plain.bean(Site.class).setting("theme"))).allMatch(value -> value.startsWith("acme"));
        assertThat(asEach(() -> scoped.bean(Site.class).setting("theme"))).doesNotHaveDuplicates();
    }

    @Test
    void verificationFindsAValueThatCrossesTenants() {
        try (Node verified = site().properties("tagcache.verify.rate=1", "tagcache.verify.on-stale=fail")
                .start()) {
            assertThatExceptionOfType(StaleValueException.class)
                    .isThrownBy(() -> asEach(() -> verified.bean(Site.class).setting("theme")));
        }
    }

    @Test
    void referenceDataIsSharedDespiteAScope() {
        List<List<String>> countries = asEach(scoped.bean(Site.class)::countries);
        assertThat(countries.get(1)).isEqualTo(countries.get(0));
    }

    @Test
    void theUserInATagKeepsUsersApartWithNoScope() {
        assertThat(asEach(plain.bean(Site.class)::unread))
                .doesNotHaveDuplicates()
                .isEqualTo(asEach(plain.bean(Site.class)::unread));
    }

    @Test
    void aTenantsTagEvictsItsEntriesAlone() {
        Supplier<Integer> theme = () -> {
            plain.bean(Settings.class).setting("theme");
            return database.runs();
        };
        assertTagged(plain, () -> as("acme", theme), "tenant:acme", "setting:acme:theme");
        assertSurvives(() -> plain.manager().evictTags("tenant:acme"), () -> as("other", theme));
    }

    @Test
    void aRegisteredTenantCountsInReactorsContext() {
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
        Mono<String> later = scoped.bean(Site.class).later();
        Supplier<String> acme = () ->
                later.contextWrite(context -> context.put("tenant", "acme")).block();

        assertCached(acme);
        assertThat(later.contextWrite(context -> context.put("tenant", "other")).block())
                .isNotEqualTo(acme.get());
    }

    @Test
    void aHitIsCheckedForItsRole() {
        Site site = scoped.bean(Site.class);
        signIn("ROLE_EDITOR");
        assertCached(() -> site.draft(1));
        signIn("ROLE_READER");
        assertThatExceptionOfType(AccessDeniedException.class).isThrownBy(() -> site.draft(1));
    }

    private static void signIn(String role) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("user", "", role));
    }

    private static <T> List<T> asEach(Supplier<T> call) {
        return List.of(as("acme", call), as("other", call));
    }

    private static <T> T as(String tenant, Supplier<T> call) {
        TENANT.set(tenant);
        try {
            return call.get();
        } finally {
            TENANT.remove();
        }
    }
}
