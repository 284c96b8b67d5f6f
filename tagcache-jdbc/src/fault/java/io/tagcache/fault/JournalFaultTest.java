package io.tagcache.fault;

import io.tagcache.testing.Background;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The fault test on PostgreSQL with the journal, and with a writer that is no node. {@code scripts/fault-test} runs it. */
@EnabledIfSystemProperty(named = "tagcache.fault.journal", matches = "true")
class JournalFaultTest extends FaultTest {

    @Override
    Class<? extends Rows> application() {
        return DerivedRows.class;
    }

    @Override
    Storage storage(Path histories) {
        return new WithOutsideWriter(histories);
    }

    private static final class WithOutsideWriter implements Storage {

        private static final int NO_NODE = 9999;

        private final String url = io.tagcache.jdbc.testing.Database.POSTGRESQL.fresh();
        private final SingleConnectionDataSource connection = new SingleConnectionDataSource(url, true);
        private final JdbcTemplate jdbc = new JdbcTemplate(connection);
        private final Background<?> writer;
        private volatile boolean running = true;

        WithOutsideWriter(Path histories) {
            jdbc.execute("create table item (id int primary key, version int)");
            jdbc.update("insert into item select id, 0 from generate_series(0, ?) id", Rows.ALL);
            writer = Background.run(() -> write(new History(histories, NO_NODE)));
        }

        /** The last rows are seldom written, so there no other eviction hides the loss of one from the journal. */
        private void write(History history) {
            SplittableRandom random = new SplittableRandom(1);
            while (running) {
                int id = random.nextInt(30) == 0 ? random.nextInt(Rows.BUSY, Rows.ALL) : random.nextInt(Rows.BUSY);
                int version = jdbc.queryForObject(
                        "update item set version = version + 1 where id = ? returning version", Integer.class, id);
                history.add(History.Kind.OUTSIDE, System.nanoTime(), id, version);
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        }

        @Override
        public String[] properties() {
            return new String[] {"spring.datasource.url=" + url, "tagcache.jdbc.journal.install=true"};
        }

        @Override
        public void awaitReady() {
            // The constructor has waited for the server.
        }

        @Override
        public boolean hasJournal() {
            return true;
        }

        @Override
        public void close() {
            running = false;
            writer.join();
            connection.destroy();
        }
    }
}
