package io.tagcache.jdbc.callers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.tagcache.StaleValueException;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;

class VerifiedBesideWritesTest {

    @Test
    void aStaleHitIsReportedWhileOtherRowsOfItsTableAreBeingWritten() {
        try (Library library = new Library(node -> node.properties(
                "tagcache.verify.rate=1",
                "tagcache.verify.on-stale=fail",
                "tagcache.caches[queries.cached].verified=false"))) {
            library.cached(1);
            Database.direct(library.url).update("update book set title = 'unseen' where id = 1");
            Gate written = new Gate();
            AtomicBoolean writing = new AtomicBoolean(true);
            Background<String> open = Background.call(() -> library.node
                    .bean(TransactionTemplate.class)
                    .execute(status -> written.passWith(library.rename(2))));
            Background<Object> steady = Background.run(() -> {
                while (writing.get()) {
                    library.rename(3);
                }
            });
            written.awaitReached();
            try {
                assertThatExceptionOfType(StaleValueException.class).isThrownBy(() -> library.cached(1));
            } finally {
                writing.set(false);
                written.open();
                steady.join();
                open.join();
            }

            assertThat(library.cached(1)).isEqualTo("unseen");
        }
    }
}
