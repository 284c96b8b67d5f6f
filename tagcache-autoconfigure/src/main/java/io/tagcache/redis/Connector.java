package io.tagcache.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.ThreadFactoryProvider;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Opens links with a Lettuce client of its own, which has one I/O thread and never reconnects, buffers or repeats a
 * command by itself. The application's client is left as it is.
 */
final class Connector implements AutoCloseable {

    private static final ThreadFactoryProvider THREADS = name -> new DefaultThreadFactory("tagcache-" + name, true);

    private final RedisSettings settings;
    private final KeyLayout layout;
    private final DefaultEventLoopGroupProvider eventLoops = new DefaultEventLoopGroupProvider(1, THREADS);
    private final ClientResources resources;
    private final Topology topology;
    private volatile @Nullable ScheduledExecutorService loop;

    Connector(LettuceConnectionFactory factory, RedisSettings settings, KeyLayout layout) {
        this.settings = settings;
        this.layout = layout;
        List<RedisURI> uris = new RedisAddresses(factory, settings.connectTimeout()).uris();
        this.resources = resources(factory.getClientResources(), factory.isClusterAware());
        ClientOptions inherited =
                factory.getClientConfiguration().getClientOptions().orElseGet(ClientOptions::create);
        ClientOptions options = inherited
                .mutate()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .requestQueueSize(Integer.MAX_VALUE)
                .timeoutOptions(TimeoutOptions.create())
                .socketOptions(inherited
                        .getSocketOptions()
                        .mutate()
                        .connectTimeout(settings.connectTimeout())
                        .build())
                .build();
        this.topology = factory.isClusterAware()
                ? new ClusterTopology(resources, options, uris)
                : new SingleTopology(resources, options, uris);
    }

    private ClientResources resources(@Nullable ClientResources inherited, boolean clustered) {
        ClientResources.Builder builder = ClientResources.builder()
                .threadFactoryProvider(THREADS)
                .eventLoopGroupProvider(eventLoops)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled());
        if (inherited != null) {
            builder.socketAddressResolver(inherited.socketAddressResolver())
                    .addressResolverGroup(inherited.addressResolverGroup());
        }
        NettyCustomizer theirs = inherited == null ? new NettyCustomizer() {} : inherited.nettyCustomizer();
        return builder.nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterBootstrapInitialized(Bootstrap bootstrap) {
                        theirs.afterBootstrapInitialized(bootstrap);
                    }

                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        loop = channel.eventLoop();
                        if (clustered) {
                            // An operation is many small commands there; this writes them to a socket at once.
                            channel.pipeline().addFirst(new FlushConsolidationHandler(256, true));
                        }
                        theirs.afterChannelInitialized(channel);
                    }
                })
                .build();
    }

    String kind() {
        return topology.kind();
    }

    /** Blocks until a link is open, or throws. */
    Link open() {
        List<StatefulConnection<?, ?>> opened = new ArrayList<>();
        try {
            Topology.Connections connections = topology.connect(opened);
            return new Link(connections, opened, Objects.requireNonNull(loop), layout, settings.timeout());
        } catch (RuntimeException e) {
            opened.forEach(StatefulConnection::close);
            throw e;
        }
    }

    @Override
    public void close() {
        topology.shutdown();
        resources.shutdown(0, 2, TimeUnit.SECONDS);
        eventLoops.shutdown(0, 2, TimeUnit.SECONDS);
    }
}
