package io.tagcache.outage;

import static io.tagcache.outage.Commits.blocking;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.ScriptOutputType;
import io.tagcache.internal.core.DefaultTagCacheManager;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import io.tagcache.testing.Background;
import io.tagcache.testing.Gate;
import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A writer ends between its write and its eviction. Most tests stop it at a gate there, and cut it off for good. */
class KilledWriterTest extends Scene {

    /** Spares a test the ten minutes for which the intents of a node that is gone are performed again. */
    private static final String MAKE_NEXT_PASSES_DUE = """
            local rows, changed = redis.call('HGET', KEYS[1], 'peers'), ''
            for at = 1, #rows, 32 do
              local node, currentUntil, due, passes = struct.unpack('>c8i8i8i8', rows, at)
              changed = changed .. struct.pack('>c8i8i8i8', node, currentUntil, passes > 0 and passes or due, passes)
            end
            redis.call('HSET', KEYS[1], 'peers', changed)
            """;

    private final RedisServer redis = RedisServer.shared();
    private final TcpProxy network = closing(TcpProxy.to(redis));
    private final Node.Builder nodes = patientOn(redis);
    private final Gate death = new Gate();
    private final AtomicInteger written = new AtomicInteger();

    @AfterEach
    void letTheWritersEnd() {
        death.open();
    }

    @Test
    void anotherNodeEvictsForEveryKindOfWriteAndLeavesTheRest() {
        Node reader = start(nodes);
        Writes writes = writer().bean(Writes.class);
        Map<String, Consumer<String>> kinds = new LinkedHashMap<>();
        kinds.put("tag", row -> writes.tag(row, this::work));
        kinds.put("key", row -> writes.key(row, this::work));
        kinds.put("put", row -> writes.put(row, this::work));
        kinds.put("future", row -> writes.future(row, this::work));
        kinds.put("mono", row -> writes.mono(row, blocking(this::work)).subscribe());
        kinds.put("put mono", row -> writes.putMono(row, blocking(this::work)).subscribe());
        kinds.put("tag in transaction", row -> writes.tagInTransaction(row, () -> {}));
        kinds.put("result in transaction", writes::tagOfResultInTransaction);
        kinds.put("put in transaction", writes::putInTransaction);
        kinds.put("programmatic", writes::programmaticInTransaction);
        kinds.put(
                "reactive tag",
                row -> writes.tagInReactiveTransaction(row, blocking(() -> {})).subscribe());
        kinds.put("reactive key", row -> writes.keyInReactiveTransaction(row).subscribe());
        kinds.keySet().forEach(row -> cache(row, reader));
        cache("unrelated", reader);
        List<String> caches = List.of("cleared", "by result");
        caches.forEach(name -> reader.cache(name).put("key", "old"));

        kinds.forEach((row, write) -> Background.run(() -> write.accept(row)));
        Background.run(() -> writes.allEntries(this::work));
        Background.run(() -> writes.keyOfResult(() -> {
            work();
            return "key";
        }));
        await().until(() -> written.get() == kinds.size() + caches.size());
        kinds.keySet().forEach(this::writeWithoutEvicting);
        network.refuse();

        await().untilAsserted(() -> assertThat(kinds.keySet()).allMatch(row -> read(reader, row) == 1));
        await().until(() -> caches.stream().allMatch(name -> reader.cache(name).get("key") == null));
        assertThat(isHit(reader, "unrelated")).isTrue();
    }

    @Test
    void theNextNodeToStartEvictsForAKilledProcessAndAgainForACommitThatLandsLate() {
        try (Node earlier = nodes.start()) {
            List.of("a", "unrelated").forEach(row -> cache(row, earlier));
        }
        NodeProcess writer =
                closing(nodes.beans(Writes.class, EndlessWrite.class).fork());
        writer.call("a");
        writeWithoutEvicting("a");
        writer.kill();

        Node next = start(nodes);
        await().until(() -> read(next, "a") == 1 && isHit(next, "a"));
        writeWithoutEvicting("a");

        await().until(() -> read(next, "a") == 2);
        assertThat(isHit(next, "unrelated")).isTrue();
    }

    @Test
    void aCommitThatLandsNineLeasesAfterItsNodeWasLostIsEvictedToo() {
        Node reader = start(nodes);
        Writes writes = writer().bean(Writes.class);
        Background.run(() -> writes.tag("a", this::work));
        death.awaitReached();
        network.refuse();
        long lostAt = System.nanoTime();

        await().until(() -> System.nanoTime() - lostAt > Duration.ofSeconds(9).toNanos());
        cache("a", reader);
        writeWithoutEvicting("a");

        await().until(() -> read(reader, "a") == 1);
    }

    @Test
    void everyOneOfMoreIntentsThanOneStepReadsIsPerformedAndRemovedAfterTheLastPass() {
        Node reader = start(nodes);
        Store store = writer().bean(DefaultTagCacheManager.class).store();
        List<String> rows = List.of("row0", "row499", "row500", "row1199");
        rows.forEach(row -> cache(row, reader));
        IntStream.range(0, 1200)
                .mapToObj(i -> store.intend(List.of(TagIds.ofTag("row" + i))).recorded())
                .toList()
                .forEach(CompletableFuture::join);
        rows.forEach(this::writeWithoutEvicting);
        network.refuse();

        await().untilAsserted(() -> assertThat(rows).allMatch(row -> read(reader, row) == 1));
        await().until(() -> {
            redis.admin().eval(MAKE_NEXT_PASSES_DUE, ScriptOutputType.VALUE, reader.prefix() + ":1:control");
            return intentFields(reader) == 1;
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriteWhoseTagsAreNotKnownYetEvictsEverything(boolean fromResult) {
        Node reader = start(nodes);
        Writes writes = writer().bean(Writes.class);
        cache("a", reader);

        Background.run(() -> {
            if (fromResult) {
                writes.tagOfResult(() -> death.passWith("a"));
            } else {
                writes.generatedTag(new AtomicReference<>(), this::work);
            }
        });
        death.awaitReached();
        writeWithoutEvicting("a");
        network.refuse();

        await().until(() -> read(reader, "a") == 1);
    }

    @Test
    void aTransactionWithThousandsOfEvictionsIsFinishedWhole() {
        Node reader = start(nodes);
        Writes writes = writer().bean(Writes.class);
        List.of("row0", "row1999", "unrelated").forEach(row -> cache(row, reader));

        Background.run(() -> writes.programmaticInTransaction(
                IntStream.range(0, 2000).mapToObj(i -> "row" + i).toArray(String[]::new)));
        death.awaitReached();
        List.of("row0", "row1999").forEach(this::writeWithoutEvicting);
        network.refuse();

        await().until(() -> read(reader, "row0") == 1 && read(reader, "row1999") == 1);
        assertThat(isHit(reader, "unrelated")).isTrue();
    }

    @Test
    void anOpenIntentIsRecordedAgainInANewEpochAndAClosedOneIsRemoved() {
        Node writer = writer();
        Background<?> write = Background.run(() -> writer.bean(Writes.class).tag("a", this::work));
        death.awaitReached();

        redis.lose(writer.prefix() + ":1:control");
        await().until(() -> intentFields(writer) == 2);

        death.open();
        write.join();
        await().until(() -> intentFields(writer) == 1);
    }

    @Test
    void outsideATransactionTheMethodWaitsForItsIntent() {
        Writes writes = writer().bean(Writes.class);
        Gate intent = network.holdRequest(request -> request.contains("theld"));

        Background.run(() -> writes.tag("held", this::work));
        intent.awaitReached();

        assertNotWritten();
        intent.open();
        death.awaitReached();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void inATransactionTheIntentTravelsDuringTheMethodAndOnlyTheCommitWaits(boolean reactive) {
        Writes writes = writer().bean(Writes.class);
        Gate intent = network.holdRequest(request -> request.contains("theld"));
        Gate method = new Gate();

        Background.run(() -> {
            if (reactive) {
                writes.tagInReactiveTransaction("held", blocking(method::pass)).block();
            } else {
                writes.tagInTransaction("held", method::pass);
            }
        });
        intent.awaitReached();
        method.awaitReached();
        method.open();

        assertNotWritten();
        intent.open();
        death.awaitReached();
    }

    private void work() {
        written.incrementAndGet();
        death.pass();
    }

    private void assertNotWritten() {
        await().during(Duration.ofMillis(300)).atMost(BOUNDED).until(() -> written.get() == 0);
    }

    private Node writer() {
        Node writer = start(nodes.via(network).autoConfigure("Transaction").beans(Writes.class, Commits.class));
        writer.bean(Commits.class).onCommit = this::work;
        return writer;
    }

    /** Each listed node has one field, and each intent another. */
    private long intentFields(Node node) {
        return redis.admin().hkeys(node.prefix() + ":1:control").stream()
                .filter(field -> field.startsWith("!"))
                .count();
    }

    /** Begins a write of the row that the command names, and answers when the method is running. */
    record EndlessWrite(Writes writes) implements NodeProcess.Commands {

        @Override
        public String run(String row) {
            Gate never = new Gate();
            Background.run(() -> writes.tag(row, never::pass));
            never.awaitReached();
            return "";
        }
    }
}
