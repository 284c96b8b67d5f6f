package io.tagcache.internal.redis.batching;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ArrayOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.redis.connection.RedisErrors;
import io.tagcache.internal.store.Stamp;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges the requests of concurrent callers into few commands: reads into one {@code MGET}, and the steps of one script
 * and shard into one call. No request is delayed for that. Requests gather only while the I/O thread is busy, and are
 * sent when it gets to them. Evictions are the exception: only so many are in flight, or a burst of them would hold up
 * the reads and heartbeats behind it.
 */
public final class Pipeline {

    /** The most work that one command is given, in the units of {@link ScriptStep#weighing}. */
    static final int MOST_WEIGHT = 1000;

    private static final long NONCE_BOUND = 2_000_000_000_000_000L;

    private final Link link;
    private final KeyLayout layout;
    private final MergedReads reads;
    private final Queue<ScriptStep> steps = new ConcurrentLinkedQueue<>();
    private final Queue<ScriptStep> evictions = new ConcurrentLinkedQueue<>();
    private final Passengers passengers;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger evictionsWeight = new AtomicInteger();
    private final AtomicBoolean flushDue = new AtomicBoolean();
    private final AtomicInteger holds = new AtomicInteger();

    /** The thread that is running passengers or tasks, whose requests are about to be sent anyway. */
    private @Nullable Thread gathering;

    // The keys that the running tasks want deleted, and the answer to that.
    private final List<byte[]> doomed = new ArrayList<>();
    private CompletableFuture<Long> deleted = new CompletableFuture<>();

    public Pipeline(Link link, KeyLayout layout, Supplier<Stamp> applied) {
        this.link = link;
        this.layout = layout;
        this.reads = new MergedReads(link, layout, applied);
        this.passengers = new Passengers(link.loop(), this::flushSoon);
    }

    public Link link() {
        return link;
    }

    public boolean isClustered() {
        return link.isClustered();
    }

    /**
     * Reads string keys.
     *
     * @param weight the expected {@linkplain ScriptStep#weightOf weight} of the first key's value
     */
    public CompletableFuture<MergedReads.Answer> get(List<String> keys, int weight) {
        return get(new MergedReads.Read(keys, weight, false, false));
    }

    public CompletableFuture<MergedReads.Answer> get(MergedReads.Read read) {
        return link.isCongested() ? congested() : scheduled(reads.add(read));
    }

    /** Runs a quick task on the I/O thread. What it sends over the link goes before its deletions, and those before its reads. */
    public <T> CompletableFuture<T> inOrder(Supplier<CompletableFuture<T>> task) {
        if (link.isCongested()) {
            return congested();
        }
        CompletableFuture<Boolean> turn = new CompletableFuture<>();
        CompletableFuture<T> answer = turn.thenCompose(now -> task.get());
        tasks.add(() -> turn.complete(true));
        return scheduled(answer);
    }

    /** Runs a quick task that nobody waits for before the next write, or within milliseconds, so that its requests need no write of their own. */
    public void withNextWrite(Runnable task) {
        passengers.add(task);
    }

    /** Deletes a key, together with others where there are no shards. Only the tasks may call it. */
    public CompletableFuture<Long> delete(String key) {
        byte[] name = key.getBytes(UTF_8);
        if (isClustered()) {
            return link.send(0, redis -> redis.del(name));
        }
        doomed.add(name);
        return deleted;
    }

    public CompletableFuture<ScriptStep.Reply> run(ScriptStep step) {
        if (!step.script.onLog && link.isCongested()) {
            return congested();
        }
        (step.script == Script.EVICT ? evictions : steps).add(step);
        return scheduled(step.reply);
    }

    /** Runs a step that is in no hurry, {@linkplain #withNextWrite with the next write}. */
    public CompletableFuture<ScriptStep.Reply> runLater(ScriptStep step) {
        withNextWrite(() -> steps.add(step));
        return step.reply;
    }

    public void together(Runnable action) {
        holds.incrementAndGet();
        try {
            action.run();
        } finally {
            holds.decrementAndGet();
            flushSoon();
        }
    }

    public static <T> List<List<T>> chunks(Collection<T> ids) {
        List<T> all = List.copyOf(ids);
        List<List<T>> chunks = new ArrayList<>();
        for (int from = 0; from < all.size(); from += ScriptStep.MOST_TAGS) {
            chunks.add(all.subList(from, Math.min(all.size(), from + ScriptStep.MOST_TAGS)));
        }
        return chunks;
    }

    private static <T> CompletableFuture<T> congested() {
        return CompletableFuture.failedFuture(new RedisException("too many commands in flight"));
    }

    /** Schedules the sending of a request that was just queued, unless {@link #together} is holding requests back. */
    private <T> CompletableFuture<T> scheduled(CompletableFuture<T> answer) {
        if (gathering != Thread.currentThread() && holds.get() == 0) {
            flushSoon();
        }
        return answer;
    }

    /** Has all that is waiting written. */
    public void flushSoon() {
        if (!flushDue.get() && flushDue.compareAndSet(false, true)) {
            try {
                link.loop().execute(this::flush);
            } catch (RejectedExecutionException shutDown) {
                link.fail(shutDown);
                flush();
            }
        }
    }

    /** Deletions and steps go first, so that a lock is released before it is asked for again. */
    private synchronized void flush() {
        flushDue.set(false);
        gather(passengers.board());
        gather(tasks);
        reads.flush();
        link.flush();
    }

    private void gather(Queue<Runnable> due) {
        gathering = Thread.currentThread();
        try {
            for (Runnable task = due.poll(); task != null; task = due.poll()) {
                task.run();
            }
        } finally {
            gathering = null;
        }
        sendDeletions();
        admitEvictions();
        if (!steps.isEmpty()) {
            sendSteps();
        }
    }

    private void sendDeletions() {
        if (doomed.isEmpty()) {
            return;
        }
        byte[][] names = doomed.toArray(byte[][]::new);
        CompletableFuture<Long> answer = deleted;
        doomed.clear();
        deleted = new CompletableFuture<>();
        link.send(0, redis -> redis.del(names)).whenComplete((count, error) -> {
            if (error == null) {
                answer.complete(count);
            } else {
                answer.completeExceptionally(error);
            }
        });
    }

    private void admitEvictions() {
        while (evictionsWeight.get() < MOST_WEIGHT) {
            ScriptStep step = evictions.poll();
            if (step == null) {
                return;
            }
            evictionsWeight.addAndGet(step.weight());
            steps.add(step);
            step.reply.whenComplete((reply, error) -> {
                evictionsWeight.addAndGet(-step.weight());
                if (!evictions.isEmpty()) {
                    flushSoon();
                }
            });
        }
    }

    private void sendSteps() {
        Map<Script, Map<String, ScriptCall>> calls = new EnumMap<>(Script.class);
        for (ScriptStep step = steps.poll(); step != null; step = steps.poll()) {
            if (step.isLarge()) {
                ScriptCall alone = new ScriptCall();
                alone.add(step);
                alone.send(false);
                continue;
            }
            String shard = isClustered() ? step.shard() : "";
            Map<String, ScriptCall> byShard = calls.computeIfAbsent(step.script, unused -> new HashMap<>());
            ScriptCall call = byShard.computeIfAbsent(shard, unused -> new ScriptCall());
            call.add(step);
            if (call.weight >= MOST_WEIGHT) {
                byShard.remove(shard);
                call.send(false);
            }
        }
        calls.values().forEach(byShard -> byShard.values().forEach(call -> call.send(false)));
    }

    /** One command that runs several steps of one script and one shard. */
    private final class ScriptCall {

        final List<ScriptStep> steps = new ArrayList<>();
        final DeclaredKeys keys = new DeclaredKeys(layout);
        int weight;

        void add(ScriptStep step) {
            if (steps.isEmpty()) {
                if (isClustered() ? step.shard().isEmpty() : step.script.readsLog) {
                    keys.add(layout.control());
                }
                if (step.script.onLog && !isClustered()) {
                    keys.add(layout.head());
                }
            }
            steps.add(step);
            step.addKeysTo(keys);
            weight += step.weight();
        }

        void send(boolean withSource) {
            Script script = steps.get(0).script;
            CommandArgs<byte[], byte[]> args = new CommandArgs<>(ByteArrayCodec.INSTANCE)
                    .add((withSource ? script.source : script.digest).getBytes(UTF_8));
            keys.writeTo(args);
            args.add(layout.prefix().getBytes(UTF_8))
                    .add(isClustered() ? 0 : 1)
                    .add(ThreadLocalRandom.current().nextLong(NONCE_BOUND))
                    .add(script.step.getBytes(UTF_8))
                    .add(steps.get(0).args.length);
            for (ScriptStep step : steps) {
                for (byte[] arg : step.args) {
                    args.add(arg);
                }
            }
            CommandType type = withSource ? CommandType.EVAL : CommandType.EVALSHA;
            link.send(
                            weight,
                            steps.get(0).isLarge(),
                            redis -> redis.dispatch(type, new ArrayOutput<>(ByteArrayCodec.INSTANCE), args))
                    .whenComplete((replies, error) -> {
                        if (error == null) {
                            answer(replies);
                        } else if (!withSource && RedisErrors.isUnknownScript(error)) {
                            send(true);
                        } else {
                            steps.forEach(step -> step.reply.completeExceptionally(error));
                        }
                    });
        }

        private void answer(List<Object> replies) {
            link.answer(steps.size(), i -> {
                ScriptStep.Reply reply =
                        new ScriptStep.Reply((Long) replies.get(2 * i), (byte[]) replies.get(2 * i + 1));
                if (reply.code() >= 0) {
                    steps.get(i).reply.complete(reply);
                    return;
                }
                RedisException error = new RedisCommandExecutionException(reply.text());
                if (!RedisErrors.isRefusal(error)) {
                    link.fail(error);
                }
                steps.get(i).reply.completeExceptionally(error);
            });
        }
    }
}
