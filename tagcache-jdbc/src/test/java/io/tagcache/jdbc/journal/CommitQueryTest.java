package io.tagcache.jdbc.journal;

import static io.tagcache.jdbc.journal.Journaled.NAME;
import static io.tagcache.jdbc.journal.Journaled.RENAME;
import static io.tagcache.jdbc.testing.TwoNodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.testing.Node;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** On PostgreSQL the query that a node runs before a commit aborts the transaction if it fails. */
class CommitQueryTest {

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("io.tagcache.jdbc.testing.Database#postgresql")
    void aCommitThatReturnsHasCommittedAndAQueryThatCannotWorkIsNotRun(Database database) {
        Journaled db = new Journaled(database);
        String user = "u" + UUID.randomUUID().toString().substring(0, 8);
        db.outside.batchUpdate(
                "create user " + user,
                "grant create on schema public to " + user,
                "alter table owner owner to " + user);
        Node.Builder nodes =
                db.nodes().properties("spring.datasource.url=" + Database.as(user, db.url), Journaled.INSTALL);
        try (Node node = nodes.start()) {
            db.outside.execute("revoke execute on function txid_current_if_assigned from public");
            soon().until(() -> {
                Journaled.hit(node, NAME);
                String before = db.outside.queryForObject(NAME, String.class);
                Throwable failure = catchThrowable(() -> rename(node));
                assertThat(db.outside.queryForObject(NAME, String.class))
                        .isEqualTo(failure == null ? before + "+" : before);
                return failure != null;
            });
        }
        try (Node node = nodes.start()) {
            db.assertEvicts(node, NAME, () -> rename(node));
        }
    }

    private static void rename(Node node) {
        node.bean(TransactionTemplate.class)
                .executeWithoutResult(status -> node.bean(JdbcTemplate.class).update(RENAME));
    }
}
