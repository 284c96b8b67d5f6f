package io.tagcache.scope;

import static io.tagcache.scope.Current.TENANT;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.CacheScope;
import io.tagcache.internal.core.DefaultTagCache;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.internal.core.entries.NotStored;
import io.tagcache.internal.core.scopes.ScopeSource;
import io.tagcache.testing.Node;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scopes that the application did not declare, such as the schema of a connection. */
class NoticedScopesTest {

    private static Supplier<String> under(String schema) {
        return () -> {
            CurrentLoad.get().readUnder("schema", "digest of " + schema, schema, false);
            return UUID.randomUUID().toString();
        };
    }

    private static boolean isCached(Supplier<String> call) {
        return call.get().equals(call.get());
    }

    @Test
    void aScopeThatIsAddedWhileRunningKeepsCallersApartAndLeavesOthersTheirEntries() {
        try (Node node = Node.local().beans(Form.Rows.class).start()) {
            Supplier<String> call = () -> Form.SINGLE.call(node, "row", TENANT::rows);
            String before = call.get();

            node.bean(DefaultTagCacheManager.class)
                    .scopes()
                    .add("route", () -> Objects.requireNonNullElse(TENANT.current(), ScopeSource.ABSENT));

            assertThat(TENANT.as("acme", call)).startsWith("acme").isEqualTo(TENANT.as("acme", call));
            assertThat(TENANT.as("globex", call)).startsWith("globex");
            assertThat(call.get()).isEqualTo(before);
        }
    }

    @Test
    void aReadUnderAPartIsStoredOnlyUnderAKeyThatHasItOrForEveryone() {
        try (Node node =
                Node.local().properties("tagcache.caches.common.scoped=false").start()) {
            Supplier<String> read = () -> node.cache("rows").get(1, under("acme")::get);
            assertThat(isCached(read)).isFalse();
            assertThat(isCached(() -> node.cache("pages").get(1, read::get))).isFalse();
            assertThat(isCached(() -> node.cache("common").get(1, under("acme")::get)))
                    .isTrue();

            node.bean(DefaultTagCacheManager.class).scopes().add("schema", () -> "digest of " + TENANT.current());

            assertThat(TENANT.as("acme", () -> isCached(read))).isTrue();
            assertThat(TENANT.as("globex", () -> isCached(read))).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLoaderThatHasChosenWhatItsKeyLacksStoresNothingForOtherCallersEither(boolean foundItSoFirst) {
        try (Node node = Node.local().start()) {
            DefaultTagCache cache = (DefaultTagCache) node.cache("rows");
            cache.get(1, () -> {
                if (foundItSoFirst) {
                    CurrentLoad.get().readUnder("schema", "digest of acme", "acme", false);
                }
                CurrentLoad.get().readUnder("schema", "digest of acme", "acme", true);
                return "acme's";
            });

            assertThat(isCached(() -> cache.get(1, () -> UUID.randomUUID().toString())))
                    .isFalse();
            assertThat(cache.core().counters().notStored().get(NotStored.SCOPE).sum())
                    .isEqualTo(3);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "acme,TENANT_Acme,true",
        "12,tenant12,true",
        "1,tenant_12,false",
        "2,t12,false",
        "a.me,acme,false",
        "'',acme,false"
    })
    void aDeclaredScopeAccountsForAValueThatNamesIt(String tenant, String schema, boolean cached) {
        try (Node node = Node.local().bean(CacheScope.class, () -> tenant).start()) {
            assertThat(isCached(() -> node.cache("rows").get(1, under(schema)::get)))
                    .isEqualTo(cached);
        }
    }
}
