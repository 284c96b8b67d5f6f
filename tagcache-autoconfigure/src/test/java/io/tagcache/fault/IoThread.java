package io.tagcache.fault;

import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.springframework.context.annotation.Bean;

/** Stalls the thread through which a node hears from Redis, while its callers run on. */
final class IoThread implements NettyCustomizer {

    private volatile Executor loop;

    @Bean(destroyMethod = "shutdown")
    ClientResources clientResources() {
        return ClientResources.builder().nettyCustomizer(this).build();
    }

    @Override
    public void afterChannelInitialized(Channel channel) {
        loop = channel.eventLoop();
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
