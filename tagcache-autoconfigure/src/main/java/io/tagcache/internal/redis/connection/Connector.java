package io.tagcache.internal.redis.connection;

import static java.util.function.Predicate.not;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.protocol.RedisHandshakeHandler;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.ThreadFactoryProvider;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeansException;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Opens links with a Lettuce client of its own, which has one I/O thread and never reconnects, buffers or repeats a
 * command by itself. The application's client is left as it is.
 */
public final class Connector implements AutoCloseable {

    static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(2);

    private static final ThreadFactoryProvider THREADS = name -> new DefaultThreadFactory("tagcache-" + name, true);

    private static final int LEASES_PER_ADDRESS_CHECK = 2;

    private final Supplier<LettuceConnectionFactory> factories;
    private final String prefix;
    private final Duration timeout;
    private final Duration connectTimeout;
    private final Duration lease;
    private final DefaultEventLoopGroupProvider eventLoops = new DefaultEventLoopGroupProvider(1, THREADS);
    private final ExecutorService lookups = Executors.newCachedThreadPool(THREADS.getThreadFactory("dns"));
    private final Sockets sockets = new Sockets();
    private final ClientResources resources;
    private final RedisClient client;
    private LettuceConnectionFactory factory;
    private volatile Topology topology;

    /** Why a handshake of the present attempt failed. Lettuce loses that if it fails before the connecting thread looks. */
    private volatile @Nullable Throwable handshakeFailure;

    private @Nullable Link latest;
    private CompletableFuture<?> addressCheck = CompletableFuture.completedFuture(true);
    private long addressCheckedAt;

    /**
     * Makes a client, and does not connect yet.
     *
     * @param factories gives the factory whose settings are copied, which is a new one after the application's refresh
     * @param prefix begins the name of every key
     * @param lease how long primaries that can be replaced may be used after they were last confirmed
     */
    public Connector(
            Supplier<LettuceConnectionFactory> factories,
            String prefix,
            Duration timeout,
            Duration connectTimeout,
            Duration lease) {
        this.factories = factories;
        this.prefix = prefix;
        this.timeout = timeout;
        this.connectTimeout = connectTimeout;
        this.lease = lease;
        this.factory = factories.get();
        this.resources = resources(factory.getClientResources());
        this.client = RedisClient.create(resources);
        try {
            this.topology = configure(factory);
        } catch (RuntimeException e) {
            shutDownClient();
            throw e;
        }
    }

    private Topology configure(LettuceConnectionFactory factory) {
        RedisAddresses addresses = new RedisAddresses(factory, connectTimeout);
        ClientOptions inherited =
                factory.getClientConfiguration().getClientOptions().orElseGet(ClientOptions::create);
        ClientOptions options = inherited
                .mutate()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .requestQueueSize(Integer.MAX_VALUE)
                // The index only speeds up the removal of commands that are cancelled, and ours never are.
                .useHashIndexQueue(false)
                .timeoutOptions(TimeoutOptions.create())
                .socketOptions(inherited
                        .getSocketOptions()
                        .mutate()
                        .connectTimeout(connectTimeout)
                        .build())
                .build();
        client.setOptions(options);
        String sentinelMaster = addresses.sentinelMaster();
        if (factory.isClusterAware()) {
            return new ClusterTopology(client, addresses, timeout, lease);
        } else if (sentinelMaster != null) {
            return new SentinelTopology(client, addresses, sentinelMaster, timeout, lease);
        }
        return new SingleTopology(client, addresses.uris());
    }

    private ClientResources resources(@Nullable ClientResources inherited) {
        ClientResources.Builder builder = ClientResources.builder()
                .threadFactoryProvider(THREADS)
                .eventLoopGroupProvider(eventLoops)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled());
        if (inherited != null) {
            builder.socketAddressResolver(inherited.socketAddressResolver());
        }
        builder.addressResolverGroup(new BackgroundResolver(
                inherited == null
                        ? DefaultClientResources.DEFAULT_ADDRESS_RESOLVER_GROUP
                        : inherited.addressResolverGroup(),
                lookups));
        NettyCustomizer theirs = inherited == null ? new NettyCustomizer() {} : inherited.nettyCustomizer();
        return builder.nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterBootstrapInitialized(Bootstrap bootstrap) {
                        theirs.afterBootstrapInitialized(bootstrap);
                    }

                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        sockets.add(channel);
                        channel.pipeline()
                                .get(RedisHandshakeHandler.class)
                                .channelInitialized()
                                .exceptionally(failure -> {
                                    handshakeFailure = failure;
                                    return null;
                                });
                        theirs.afterChannelInitialized(channel);
                    }
                })
                .build();
    }

    /** Has the I/O thread run an action again and again while it has been waiting a timeout for any server to answer. */
    public void onSilence(Runnable action) {
        sockets.onSilence(Collections.min(List.of(timeout, lease)), action);
    }

    public String kind() {
        return topology.kind;
    }

    /** Gives up the address that was last tried, and returns whether the list has another after it. */
    public boolean tryNextAddress() {
        return topology.tryNextAddress();
    }

    /**
     * Returns for how many more nanoseconds the primaries may be used unless they are confirmed again. The time is
     * limited under Sentinel and Cluster, where a primary can be replaced while the link lasts. This does not block.
     */
    public long confirmedFor() {
        return topology.confirmedFor();
    }

    /** Blocks until a link is open and its servers are identified, or throws. */
    public Link open() {
        LettuceConnectionFactory current = currentFactory();
        if (!current.equals(factory)) {
            Topology replaced = topology;
            topology = configure(current);
            factory = current;
            replaced.shutdown();
        }
        Link link = connect();
        latest = link;
        addressCheckedAt = System.nanoTime();
        try {
            link.identify();
            return link;
        } catch (RuntimeException e) {
            link.fail(e);
            throw e;
        }
    }

    private Link connect() {
        List<StatefulConnection<?, ?>> opened = new ArrayList<>();
        handshakeFailure = null;
        try {
            return new Link(topology, topology.connect(opened), opened, sockets, timeout, prefix);
        } catch (RuntimeException e) {
            opened.forEach(StatefulConnection::close);
            Optional.ofNullable(handshakeFailure).filter(not(e::equals)).ifPresent(e::addSuppressed);
            throw e;
        }
    }

    /**
     * Breaks the link if a node that connects now would get to other servers, since the two would miss each other's
     * evictions. The settings may have changed, or a name or a load balancer may have moved while the old server lives.
     */
    public void checkAddress(Link link) {
        long now = System.nanoTime();
        if (!currentFactory().equals(factory)) {
            link.fail(new RedisException("the application's connection factory has been replaced"));
        } else if (addressCheck.isDone() && now - addressCheckedAt >= LEASES_PER_ADDRESS_CHECK * lease.toNanos()) {
            addressCheckedAt = now;
            addressCheck = link.checkAddress();
        }
    }

    private LettuceConnectionFactory currentFactory() {
        try {
            return factories.get();
        } catch (BeansException | IllegalStateException unavailable) {
            // A scope gives out no bean once the application is closing, and evictions must still be delivered then.
            return factory;
        }
    }

    @Override
    public void close() {
        if (latest != null) {
            // Lettuce warns of a connection that is still closing when its client is shut down.
            latest.close(SHUTDOWN_TIMEOUT);
        }
        topology.shutdown();
        shutDownClient();
    }

    private void shutDownClient() {
        client.shutdown(Duration.ZERO, SHUTDOWN_TIMEOUT);
        lookups.shutdownNow();
        resources.shutdown(0, SHUTDOWN_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        eventLoops.shutdown(0, SHUTDOWN_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }
}
