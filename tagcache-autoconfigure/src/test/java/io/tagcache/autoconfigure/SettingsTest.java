package io.tagcache.autoconfigure;

import static io.tagcache.autoconfigure.Settings.lines;
import static io.tagcache.autoconfigure.Settings.systemProperties;
import static io.tagcache.autoconfigure.Settings.variables;
import static io.tagcache.autoconfigure.Settings.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.unit.DataSize;

class SettingsTest {

    private static final Duration TEN_MINUTES = Duration.ofMinutes(10);

    @Test
    void defaultsComeFromTheApplication() {
        ResolvedSettings settings = Settings.from().resolved();

        assertThat(settings.keyPrefix()).isEqualTo("com.example.shop");
        assertThat(settings.allowedPackages()).containsExactly("com.example.shop");
        assertThat(settings.cacheNames()).isEmpty();
        assertThat(settings.ttl("any").getTimeToLive("key", "value")).isEqualTo(Duration.ofHours(1));
        assertThat(settings.cacheNullValues("any")).isTrue();
        assertThat(settings.nearEnabled("any")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"10m", "600s", "600000ms", "PT10M", "pt10m", "10M", "10 m", "'10m '", "${TTL:10m}"})
    void aDurationIsReadHoweverItIsSpelt(String ttl) {
        ResolvedSettings settings = Settings.from(
                        yaml("tagcache.default-ttl: " + ttl + "\ntagcache.caches.a.ttl: " + ttl))
                .resolved();

        assertThat(settings.ttl("a").getTimeToLive("key", "value")).isEqualTo(TEN_MINUTES);
        assertThat(settings.ttl("other").getTimeToLive("key", "value")).isEqualTo(TEN_MINUTES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"128MB", "128mb", "128 MB", "131072KB", "128M", "128m", "128Mi", "128MiB"})
    void aSizeIsReadHoweverItIsSpelt(String size) {
        TagCacheProperties properties =
                Settings.from(yaml("tagcache.near.max-size: " + size)).properties();

        assertThat(properties.near().maxSize()).isEqualTo(DataSize.ofMegabytes(128));
    }

    @ParameterizedTest
    @ValueSource(strings = {"default-ttl", "defaultTtl", "defaultTTL", "default_ttl"})
    void aKeyIsReadHoweverItIsSpelt(String key) {
        assertThat(Settings.from(yaml("tagcache:\n  " + key + ": 10m"))
                        .resolved()
                        .ttl("a")
                        .getTimeToLive("key", "value"))
                .isEqualTo(TEN_MINUTES);
    }

    @Test
    void environmentVariablesWorkInBothOfBootsSpellings() {
        Settings settings = Settings.from(variables(Map.of(
                "TAGCACHE_DEFAULTTTL", "10m",
                "TAGCACHE_NEAR_MAX_SIZE", "1gb",
                "TAGCACHE_STORE", "local",
                "TAGCACHE_ALLOWEDPACKAGES_0", "org.example")));

        assertThat(settings.resolved().ttl("a").getTimeToLive("key", "value")).isEqualTo(TEN_MINUTES);
        assertThat(settings.resolved().allowedPackages()).contains("org.example");
        assertThat(settings.properties().near().maxSize()).isEqualTo(DataSize.ofGigabytes(1));
        assertThat(settings.properties().store()).isEqualTo(TagCacheProperties.Store.LOCAL);
    }

    @Test
    void anEmptySectionInOneSourceDoesNotHideItsValuesInAnother() {
        Settings settings = Settings.from(yaml("tagcache.lock:"), lines("tagcache.lock.wait=10m"));

        assertThat(settings.properties().lock().maxWait()).isEqualTo(TEN_MINUTES);
    }

    @Test
    void whatOthersPutUnderOurPrefixIsLeftAlone() {
        Settings settings = Settings.from(
                systemProperties(Map.of("tagcache.version", "1.0")),
                variables(Map.of(
                        "TAGCACHE_PORT", "tcp://service",
                        "TAGCACHE_SERVICE_HOST", "service",
                        "TAGCACHE_REDIS_PORT", "tcp://service")));

        assertThat(settings.properties().enabled()).isTrue();
    }

    @Test
    void blankValuesAndEmptySectionsLeaveTheDefaults() {
        Settings settings = Settings.from(yaml("""
                tagcache:
                  enabled:
                  store:
                  key-prefix: ${PREFIX:}
                  default-ttl:
                  allowed-packages:
                  lock:
                  limits.tags:
                  caches:
                    a:
                    b.ttl:
                """));

        assertThat(settings.properties()).isEqualTo(Settings.from().properties());
        assertThat(settings.resolved().cacheNames()).containsExactly("a", "b");
        assertThat(settings.resolved().ttl("b").getTimeToLive("key", "value")).isEqualTo(Duration.ofHours(1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "users",
                "userProfiles",
                "USERS",
                "user.profiles",
                "user:profiles",
                "a/b c",
                "bücher",
                "ttl",
                "near",
                "2"
            })
    void aCacheIsNamedWithOrWithoutBrackets(String name) {
        for (String key : new String[] {name, "[" + name + "]"}) {
            ResolvedSettings settings = Settings.from(yaml("""
                    tagcache:
                      caches:
                        "%s":
                          ttl: 10m
                          cacheNullValues: no
                          near:
                            enabled: off
                    """.formatted(key))).resolved();

            assertThat(settings.cacheNames()).containsExactly(name);
            assertThat(settings.ttl(name).getTimeToLive("key", "value")).isEqualTo(TEN_MINUTES);
            assertThat(settings.cacheNullValues(name)).isFalse();
            assertThat(settings.nearEnabled(name)).isFalse();
            assertThat(settings.ttl("other").getTimeToLive("key", "value")).isEqualTo(Duration.ofHours(1));
        }
    }

    @Test
    void cachesWithSimilarNamesKeepTheirOwnSettings() {
        ResolvedSettings settings = Settings.from(lines(
                        "tagcache.caches.user.ttl=1m",
                        "tagcache.caches.user.list.ttl=2m",
                        "tagcache.caches.userList.ttl=3m",
                        "tagcache.caches.user\\:list.ttl=4m",
                        "tagcache.caches[Orders].ttl=5m"))
                .resolved();

        assertThat(settings.ttl("user").getTimeToLive("key", "value")).hasMinutes(1);
        assertThat(settings.ttl("user.list").getTimeToLive("key", "value")).hasMinutes(2);
        assertThat(settings.ttl("userList").getTimeToLive("key", "value")).hasMinutes(3);
        assertThat(settings.ttl("user:list").getTimeToLive("key", "value")).hasMinutes(4);
        assertThat(settings.ttl("Orders").getTimeToLive("key", "value")).hasMinutes(5);
        assertThat(settings.ttl("orders").getTimeToLive("key", "value")).hasHours(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TAGCACHE_CACHES_USERPROFILES_TTL", "TAGCACHE_CACHES_USER_PROFILES_TTL"})
    void aVariableOverridesOneSettingOfACacheWhoseNameItCannotSpell(String variable) {
        ResolvedSettings settings = Settings.from(
                        variables(Map.of(variable, "10m")),
                        yaml("tagcache.caches.user:Profiles: {ttl: 1m, cache-null-values: false}"))
                .resolved();

        assertThat(settings.ttl("user:Profiles").getTimeToLive("key", "value")).isEqualTo(TEN_MINUTES);
        assertThat(settings.cacheNullValues("user:Profiles")).isFalse();
        assertThat(settings.cacheNames()).containsExactly("user:Profiles");
    }

    @ParameterizedTest
    @ValueSource(strings = {"scoped", "derived", "verified", "copy"})
    void aSwitchOfOneCacheLeavesItsOtherSwitchesAndOtherCachesOn(String name) {
        ResolvedSettings settings =
                Settings.from(lines("tagcache.caches.a." + name + "=false")).resolved();

        assertThat(settings.cache("b"))
                .extracting("scoped", "derived", "verified", "copy")
                .containsOnly(true);
        assertThat(settings.cache("a")).hasFieldOrPropertyWithValue(name, false);
        assertThat(settings.cache("a"))
                .extracting("scoped", "derived", "verified", "copy")
                .containsOnlyOnce(false);
    }

    @Test
    void theJournalIsInstalledOnlyOnRequest() {
        assertThat(Settings.from(yaml("tagcache.jdbc.journal:"))
                        .properties()
                        .jdbc()
                        .journal()
                        .install())
                .isFalse();
        assertThat(Settings.from(yaml("tagcache.jdbc.journal.install: on"))
                        .properties()
                        .jdbc()
                        .journal()
                        .install())
                .isTrue();
    }

    @Test
    void oneCacheCanUseTheNearTierAlone() {
        ResolvedSettings settings = Settings.from(
                        lines("tagcache.near.enabled=false", "tagcache.caches.a.near.enabled=true"))
                .resolved();

        assertThat(settings.nearEnabled("a")).isTrue();
        assertThat(settings.nearEnabled("b")).isFalse();
        assertThat(settings.anyNearEnabled()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"600000, PT10M", "10m, PT10M", "0, P36500D", "-1, P36500D", "99999d, P36500D"})
    void bootsTimeToLiveKeepsItsMeaning(String written, Duration meant) {
        assertThat(Settings.from(lines("spring.cache.redis.time-to-live=" + written))
                        .resolved()
                        .ttl("a")
                        .getTimeToLive("key", "value"))
                .isEqualTo(meant);
    }

    @Test
    void bootsCachePropertiesApplyUnlessOursAreSet() {
        ResolvedSettings settings = Settings.from(lines(
                        "spring.cache.cache-names=a, b",
                        "spring.cache.redis.time-to-live=1m",
                        "spring.cache.redis.cache-null-values=false",
                        "tagcache.default-ttl=10m",
                        "tagcache.caches.c.cache-null-values=true"))
                .resolved();

        assertThat(settings.cacheNames()).containsExactly("a", "b", "c");
        assertThat(settings.ttl("a").getTimeToLive("key", "value")).isEqualTo(TEN_MINUTES);
        assertThat(settings.cacheNullValues("a")).isFalse();
        assertThat(settings.cacheNullValues("c")).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        ",shop,,shop",
        ",shop,staging:,staging:shop",
        ",,staging:,staging:com.example.shop",
        "own,shop,staging:,own"
    })
    void deploymentsThatBootsKeyPrefixKeptApartStayApart(String ours, String name, String boots, String prefix) {
        Settings settings = Settings.from(lines(
                ours == null ? "" : "tagcache.key-prefix=" + ours,
                name == null ? "" : "spring.application.name=" + name,
                boots == null ? "" : "spring.cache.redis.key-prefix=" + boots));

        assertThat(settings.resolved().keyPrefix()).isEqualTo(prefix);
    }

    @Test
    void allowedPackagesMayEndInAWildcard() {
        assertThat(Settings.from(yaml("tagcache.allowed-packages: [org.a, 'org.b.*', 'org.c.**', org.d.]"))
                        .resolved()
                        .allowedPackages())
                .containsExactly("com.example.shop", "org.a", "org.b", "org.c", "org.d");
    }

    @Test
    void scannedPackagesAreTheApplicationsOwnButTheUnnamedOneIsNot() {
        GenericApplicationContext context = new GenericApplicationContext();
        AutoConfigurationPackages.register(context, "", "com.example.shop");
        context.registerBean(Scanning.class);

        assertThat(ApplicationPackages.of(context.getBeanFactory()))
                .containsExactly("com.example.shop", "com.example.billing", "com.example.stock");
    }

    @ComponentScan("com.example.billing, com.example.stock")
    static class Scanning {}
}
