package io.tagcache.fault;

import io.tagcache.testing.Background;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;

/** The database of a fleet, with the table of {@link Rows}. */
interface Storage extends AutoCloseable {

    /** Returns the properties that lead a node to it. */
    String[] properties();

    void awaitReady();

    /** Returns whether it has a journal, with which every write binds all nodes a second later. */
    boolean hasJournal();

    @Override
    void close();

    /** A {@link Database}, which starts while the nodes do. */
    final class OnH2 implements Storage {

        private final int port = RedisServer.freePort();
        private final Background<NodeProcess> server = Background.call(() -> Database.start(port));

        @Override
        public String[] properties() {
            return new String[] {
                "spring.datasource.url=" + Database.url(port), "spring.datasource.username=" + Database.USER
            };
        }

        @Override
        public void awaitReady() {
            server.join();
        }

        @Override
        public boolean hasJournal() {
            return false;
        }

        @Override
        public void close() {
            server.join().close();
        }
    }
}
