package io.tagcache.fault;

import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.springframework.context.annotation.Bean;

/** Stalls the thread through which a node hears from Redis, while its callers run on, or ends the process on that thread. */
final class IoThread implements NettyCustomizer {

    private volatile Executor loop;
    private volatile String fatalStep;

    @Bean(destroyMethod = "shutdown")
    ClientResources clientResources() {
        return ClientResources.builder().nettyCustomizer(this).build();
    }

    @Override
    public void afterChannelInitialized(Channel channel) {
        loop = channel.eventLoop();
        channel.pipeline().addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
                if (fatalStep != null
                        && message instanceof ByteBuf bytes
                        && bytes.toString(StandardCharsets.ISO_8859_1).contains(fatalStep)) {
                    context.writeAndFlush(message, promise);
                    Runtime.getRuntime().halt(1);
                }
                context.write(message, promise);
            }
        });
    }

    void haltAfterSending(String step) {
        fatalStep = "\r\n" + step + "\r\n";
    }

    boolean stall(long millis) {
        return CompletableFuture.supplyAsync(
                        () -> new CompletableFuture<Boolean>()
                                .completeOnTimeout(true, millis, TimeUnit.MILLISECONDS)
                                .join(),
                        loop)
                .join();
    }
}
