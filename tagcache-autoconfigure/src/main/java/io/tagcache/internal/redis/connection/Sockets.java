package io.tagcache.internal.redis.connection;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The open sockets of a client that has one I/O thread. The commands of one turn of its loop go out in one write. */
final class Sockets {

    private static final int MOST_COMMANDS_PER_WRITE = 256;
    private static final long SILENCE_CHECK_MILLIS = 25;

    private final List<Socket> open = new CopyOnWriteArrayList<>();
    private final CompletableFuture<ScheduledExecutorService> loop = new CompletableFuture<>();
    private int silentChecks;

    void add(Channel channel) {
        loop.complete(channel.eventLoop());
        SocketProgress progress = new SocketProgress(channel);
        ChannelHandlerContext gatherer = channel.pipeline()
                .addFirst(new FlushConsolidationHandler(MOST_COMMANDS_PER_WRITE, true))
                .firstContext();
        Socket socket = new Socket(gatherer, progress);
        open.add(socket);
        channel.closeFuture().addListener(closed -> open.remove(socket));
    }

    /** Returns whether some sockets wait for an answer, and bytes have lately moved on each. For the I/O thread. */
    boolean haveMovedWithin(Duration time) {
        List<SocketProgress> waiting = open.stream()
                .map(Socket::progress)
                .filter(SocketProgress::isWaiting)
                .toList();
        return !waiting.isEmpty() && waiting.stream().allMatch(socket -> socket.hasMovedWithin(time));
    }

    /** Repeats an action on the I/O thread while some socket waits for an answer, and none has moved for this long. */
    void onSilence(Duration time, Runnable action) {
        Runnable check = () -> {
            boolean silent = open.stream().anyMatch(socket -> socket.progress().isWaiting())
                    && open.stream().noneMatch(socket -> socket.progress().hasMovedWithin(time));
            silentChecks = silent ? silentChecks + 1 : 0;
            // After a pause of this JVM, the first check may come before the answers that have arrived are read.
            if (silentChecks > 1) {
                action.run();
            }
        };
        loop.thenAccept(thread -> thread.scheduleWithFixedDelay(check, 0, SILENCE_CHECK_MILLIS, TimeUnit.MILLISECONDS));
    }

    /** Returns the I/O thread, once a socket has been opened. */
    ScheduledExecutorService loop() {
        return Objects.requireNonNull(loop.getNow(null));
    }

    void flush() {
        open.forEach(socket -> socket.gatherer().flush());
    }

    private record Socket(ChannelHandlerContext gatherer, SocketProgress progress) {}
}
