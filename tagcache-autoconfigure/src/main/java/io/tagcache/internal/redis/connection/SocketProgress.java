package io.tagcache.internal.redis.connection;

import io.lettuce.core.protocol.RedisCommand;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.channel.ChannelPromise;
import io.netty.util.concurrent.PromiseNotifier;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Tells a socket that carries a large value from one whose server is silent. Only the I/O thread uses it. */
final class SocketProgress {

    /** A smaller write goes straight into the system's buffer, which shows nothing about the server. */
    private static final int LARGE_WRITE = 64 * 1024;

    private final Channel channel;
    private @Nullable RedisCommand<?, ?, ?> lastCommand;
    private long movedAt = System.nanoTime();

    SocketProgress(Channel channel) {
        this.channel = channel;
        channel.pipeline().addFirst(new Bytes()).addLast(new Commands());
    }

    /** Returns whether the socket is connecting, or has a command that is not answered. Answers come in order. */
    boolean isWaiting() {
        return !channel.isActive() || (lastCommand != null && !lastCommand.isDone());
    }

    /** Returns whether bytes have moved, or the wait began, less than this long ago. */
    boolean hasMovedWithin(Duration time) {
        return System.nanoTime() - movedAt < time.toNanos();
    }

    private final class Commands extends ChannelOutboundHandlerAdapter {

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            if (message instanceof RedisCommand<?, ?, ?> command) {
                if (!isWaiting()) {
                    movedAt = System.nanoTime();
                }
                lastCommand = command;
            }
            context.write(message, promise);
        }
    }

    private final class Bytes extends ChannelDuplexHandler implements ChannelProgressiveFutureListener {

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            movedAt = System.nanoTime();
            context.fireChannelRead(message);
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            // TLS cuts a large value into small writes, which show as a backlog.
            if (message instanceof ByteBuf bytes && (bytes.readableBytes() > LARGE_WRITE || !channel.isWritable())) {
                ChannelPromise watched = context.newProgressivePromise().addListener(this);
                PromiseNotifier.cascade(false, context.write(message, watched), promise.unvoid());
            } else {
                context.write(message, promise);
            }
        }

        @Override
        public void operationProgressed(ChannelProgressiveFuture write, long progress, long total) {
            movedAt = System.nanoTime();
        }

        @Override
        public void operationComplete(ChannelProgressiveFuture write) {}
    }
}
