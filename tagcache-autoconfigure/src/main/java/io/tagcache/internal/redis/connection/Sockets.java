package io.tagcache.internal.redis.connection;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** The open sockets of a client that has one I/O thread. The commands of one turn of its loop go out in one write. */
final class Sockets {

    private static final int MOST_COMMANDS_PER_WRITE = 256;

    volatile Runnable onAnswer = () -> {};

    private final List<Socket> open = new CopyOnWriteArrayList<>();
    private volatile @Nullable ScheduledExecutorService loop;

    void add(Channel channel) {
        loop = channel.eventLoop();
        SocketProgress progress = new SocketProgress(channel, onAnswer);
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

    /** Returns the I/O thread, once a socket has been opened. */
    ScheduledExecutorService loop() {
        return Objects.requireNonNull(loop);
    }

    void flush() {
        open.forEach(socket -> socket.gatherer().flush());
    }

    private record Socket(ChannelHandlerContext gatherer, SocketProgress progress) {}
}
