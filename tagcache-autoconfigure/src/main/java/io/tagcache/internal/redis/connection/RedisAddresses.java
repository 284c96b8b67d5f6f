package io.tagcache.internal.redis.connection;

import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider.ImmediateRedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConverters;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;
import org.springframework.util.StringUtils;

/** Reads addresses, credentials and TLS settings from the application's connection factory, and changes nothing. */
final class RedisAddresses {

    private final LettuceConnectionFactory factory;
    private final LettuceClientConfiguration client;
    private final RedisConfiguration server;
    private final RedisCredentialsProviderFactory credentials;
    final Duration connectTimeout;

    RedisAddresses(LettuceConnectionFactory factory, Duration connectTimeout) {
        this.factory = factory;
        this.client = factory.getClientConfiguration();
        this.server = configurationOf(factory);
        this.credentials = client.getRedisCredentialsProviderFactory().orElseGet(ConfiguredCredentials::new);
        this.connectTimeout = connectTimeout;
    }

    private static RedisConfiguration configurationOf(LettuceConnectionFactory factory) {
        RedisStandaloneConfiguration standalone = factory.getStandaloneConfiguration();
        // Every factory has a standalone configuration. Left at the default address it may be a mere placeholder for
        // one that has no getter, such as a static list of primary and replicas.
        boolean isSet =
                !standalone.getHostName().equals("localhost") || standalone.getPort() != RedisURI.DEFAULT_REDIS_PORT;
        return Stream.<@Nullable RedisConfiguration>of(
                        factory.getClusterConfiguration(),
                        factory.getSentinelConfiguration(),
                        factory.getSocketConfiguration(),
                        isSet ? standalone : null)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() -> (RedisConfiguration)
                        Objects.requireNonNull(new DirectFieldAccessor(factory).getPropertyValue("configuration")));
    }

    /** Returns the name under which sentinels know the primary, or null if there are none. */
    @Nullable
    String sentinelMaster() {
        return server instanceof RedisSentinelConfiguration sentinel
                ? Objects.requireNonNull(sentinel.getMaster()).getName()
                : null;
    }

    /** Returns the seeds of a Cluster, the sentinels, or else the addresses of which one leads to the primary. */
    List<RedisURI> uris() {
        if (server instanceof RedisClusterConfiguration cluster) {
            return cluster.getClusterNodes().stream()
                    .map(node -> uri(Objects.requireNonNull(node.getHost()), Objects.requireNonNull(node.getPort())))
                    .toList();
        } else if (server instanceof RedisStaticMasterReplicaConfiguration replicated) {
            return replicated.getNodes().stream()
                    .map(node -> uri(node.getHostName(), node.getPort()))
                    .toList();
        } else if (server instanceof RedisSentinelConfiguration sentinel) {
            RedisURI uri = LettuceConverters.sentinelConfigurationToRedisURI(sentinel);
            for (RedisURI watcher : uri.getSentinels()) {
                applyTransport(watcher);
                watcher.setCredentialsProvider(credentials.createSentinelCredentialsProvider(sentinel));
            }
            return List.copyOf(uri.getSentinels());
        } else if (server instanceof RedisSocketConfiguration socket) {
            return List.of(complete(RedisURI.Builder.socket(socket.getSocket()).build()));
        }
        return List.of(uri(factory.getHostName(), factory.getPort()));
    }

    /** Returns the URI, with credentials and TLS settings, of a server that holds data. */
    RedisURI uri(String host, int port) {
        return complete(RedisURI.create(host, port));
    }

    private RedisURI complete(RedisURI uri) {
        applyTransport(uri);
        uri.setDatabase(factory.getDatabase());
        uri.setCredentialsProvider(credentials.createCredentialsProvider(server));
        return uri;
    }

    private void applyTransport(RedisURI uri) {
        uri.setSsl(client.isUseSsl());
        uri.setVerifyPeer(client.getVerifyMode());
        uri.setStartTls(client.isStartTls());
        uri.setTimeout(connectTimeout);
        client.getClientName().ifPresent(uri::setClientName);
    }

    /**
     * Gives the configured credentials at once. With Spring's default, Lettuce finishes its handshake in the common pool,
     * where the closing of a refused connection can hide the reason. That default also drops a user name that has no
     * password, although the factory's own connections send it.
     */
    private static final class ConfiguredCredentials implements RedisCredentialsProviderFactory {

        @Override
        public ImmediateRedisCredentialsProvider createCredentialsProvider(RedisConfiguration server) {
            return () -> server instanceof RedisConfiguration.WithAuthentication user
                    ? credentials(user.getUsername(), user.getPassword())
                    : credentials(null, RedisPassword.none());
        }

        @Override
        public ImmediateRedisCredentialsProvider createSentinelCredentialsProvider(RedisSentinelConfiguration server) {
            return () -> credentials(
                    server.getSentinelPassword().isPresent() ? server.getSentinelUsername() : null,
                    server.getSentinelPassword());
        }

        private static RedisCredentials credentials(@Nullable String user, RedisPassword password) {
            return StringUtils.hasText(user)
                    ? RedisCredentials.just(user, password.toOptional().orElse(new char[0]))
                    : RedisCredentials.just(null, password.toOptional().orElse(null));
        }
    }
}
