package io.tagcache.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.store.Intent;
import io.tagcache.internal.store.Store;
import io.tagcache.testing.Background;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A node that writes all the time keeps closed intents for a while, so that it can use them again. */
class BusyWriterTest {
    @Test
    void closedIntentIsWithdrawnAndAnOpenOneStays() {
        try (Node node = Node.on(RedisServer.shared()).steady().start()) {
            Store store = node.bean(DefaultTagCacheManager.class).store();
            AtomicBoolean writing = new AtomicBoolean(true);
            Background<Object> writer = Background.run(() -> {
                while (writing.get()) {
                    recorded(store, "tbusy").close();
                }
            });
            try {
                // The second use of this slot is open when the first has been closed for long enough.
                recorded(store, "topen").close();
                Intent open = recorded(store, "topen");
                recorded(store, "tclosed").close();

                await().until(() -> !store.isIntended(Set.of("tclosed")).join());

                assertThat(store.isIntended(Set.of("topen")).join()).isTrue();
                open.close();
            } finally {
                writing.set(false);
                writer.join();
            }
        }
    }

    private static Intent recorded(Store store, String tag) {
        Intent intent = store.intend(List.of(tag));
        intent.recorded().join();
        return intent;
    }
}
