package io.tagcache.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tagcache.internal.redis.connection.Connector;
import io.tagcache.internal.redis.connection.RedisErrors;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisServer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Lettuce closes a connection whose handshake fails, and the close must not be reported in place of the cause. */
class HandshakeTest extends Scene {

    @Test
    void everyAttemptWithAWrongPasswordNamesIt() {
        RedisServer redis = closing(RedisServer.start("--requirepass", "right"));
        RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(Redis.HOST, redis.port());
        server.setPassword("wrong");
        LettuceConnectionFactory factory = new LettuceConnectionFactory(server);
        Connector connector = closing(new Connector(() -> factory, "app:", BOUNDED, BOUNDED, BOUNDED));

        Stream<String> reasons = Stream.generate(() -> RedisErrors.explain(catchThrowable(connector::open)));

        assertThat(reasons.limit(2000)).allMatch(reason -> reason.contains("refused the credentials"));
    }
}
