package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.tagcache.StaleValueException;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import org.junit.jupiter.api.Test;

class VerifiedQueriesTest {

    private static final String NAME = "select name from owner where id = ?";

    @Test
    void verificationReportsOnlyTheWriteThatBypassedTheDataSource() {
        String url = Shop.create(Database.H2);
        try (TwoNodes nodes =
                new TwoNodes(TwoNodes.on(url).properties("tagcache.verify.rate=1", "tagcache.verify.on-stale=fail"))) {
            nodes.jdbc.update("insert into owner (id, name) values (1, 'first')");
            assertThat(nodes.queries.cached(NAME, 1)).containsExactly("first");
            nodes.jdbc.update("update owner set name = 'followed' where id = ?", 1);
            assertThat(nodes.queries.cached(NAME, 1)).containsExactly("followed");
            assertThat(nodes.queries.cached(NAME, 1)).containsExactly("followed");

            Database.direct(url).update("update owner set name = 'unseen' where id = 1");

            assertThatExceptionOfType(StaleValueException.class)
                    .isThrownBy(() -> nodes.queries.cached(NAME, 1))
                    .withMessageContaining("sql:owner:1");
            nodes.jdbc.update("update owner set name = 'last' where id = ?", 1);
            assertThat(nodes.queries.cached(NAME, 1)).containsExactly("last");
        }
    }
}
