package io.tagcache.jdbc.journal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.TwoNodes;
import org.junit.jupiter.api.Test;

class UnsupportedDatabaseTest {

    @Test
    void askingForAJournalStopsStartUpWithTheReason() {
        assertThatThrownBy(TwoNodes.on(Database.H2.fresh()).properties(Journaled.INSTALL)::start)
                .hasMessageContainingAll("tagcache.jdbc.journal.install", "'dataSource'", "PostgreSQL 14", "is H2");
    }
}
