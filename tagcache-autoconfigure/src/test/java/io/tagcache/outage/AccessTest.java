package io.tagcache.outage;

import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import io.tagcache.testing.Node;
import io.tagcache.testing.RedisCluster;
import io.tagcache.testing.RedisServer;
import io.tagcache.testing.TcpProxy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server, or the way to it, is not set up as tagcache needs. */
class AccessTest extends Scene {

    @ParameterizedTest
    @ValueSource(strings = {"wrong-secret", ""})
    void aWrongOrMissingPasswordIsNamedAndNeverShown(String password) {
        RedisServer redis = closing(RedisServer.start("--requirepass", "right-secret"));

        Node node = start(patientOn(redis).properties("spring.data.redis.password=" + password));

        assertThat(write(node, "a")).isEqualTo(read(node, "a"));
        assertThat(logged(Level.WARN))
                .singleElement()
                .asString()
                .contains("refused the credentials", "spring.data.redis")
                .doesNotContain("secret");
    }

    @Test
    void aWrongPasswordIsNamedEvenIfTheOutageBeganForAnotherReason() {
        RedisServer redis = closing(RedisServer.start("--requirepass", "right-secret"));
        redis.stop();
        Node node = start(patientOn(redis).properties("spring.data.redis.password=next-secret"));

        redis.restart();

        await().until(() -> warnings("refused the credentials").size() == 1);
        redis.admin().configSet("requirepass", "next-secret");
        awaitCaching(node);
    }

    @Test
    void aServerWithoutScriptsIsNamed() {
        RedisServer redis = closing(RedisServer.start("--rename-command", "EVALSHA", ""));

        Node node = start(patientOn(redis));

        assertThat(write(node, "a")).isEqualTo(read(node, "a"));
        assertThat(logged(Level.WARN)).singleElement().asString().contains("needs Redis 6.0 or later", "EVALSHA");
    }

    @Test
    void aClusterNodeThatIsGivenAsASingleServerIsNamed() {
        RedisCluster.shared().masters().forEach(master -> start(patientOn(master)));

        assertThat(warnings("set spring.data.redis.cluster.nodes")).isNotEmpty();
    }

    @Test
    void aSingleServerThatIsGivenAsAClusterIsNamed() {
        RedisServer redis = RedisServer.shared();

        start(patientOn(redis).properties("spring.data.redis.cluster.nodes=" + redis.address()));

        assertThat(warnings("not part of a Cluster")).hasSize(1);
    }

    @Test
    void aMissingRightThatEndsEveryLinkIsLoggedOnce() {
        RedisServer redis = closing(RedisServer.start());
        redis.admin().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.MGET));
        Node node = start(patientOn(redis).properties("tagcache.lock.wait=10ms"));
        redis.resetStats();

        await().until(() -> !isHit(node, "a") && Integer.parseInt(redis.info("total_connections_received")) >= 8);

        assertThat(logged(Level.WARN)).singleElement().asString().contains("lacks an ACL right");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--user default on nopass ~* &* +@all -info -config -keys -scan",
                "--rename-command INFO hidden1 --rename-command CONFIG hidden2 --rename-command KEYS hidden3"
            })
    void aRestartIsNoticedWhereInfoConfigAndKeysAreDenied(String arguments) {
        RedisServer redis = closing(RedisServer.start(arguments.split(" ", -1)));
        TcpProxy network = closing(TcpProxy.to(redis));
        Node.Builder nodes = patientOn(network);
        Node node = start(nodes);
        cache("a", node);
        redis.admin().save();
        // The node that lives on has not seen the eviction, so it cannot tell that the log has gone back.
        network.refuse();
        Node writer = start(nodes.via(redis));
        int written = write(writer, "a");
        writer.close();

        redis.restart();
        network.restore();

        awaitCaching(node);
        assertThat(read(node, "a")).isEqualTo(written);
    }

    @Test
    void itWorksWithOneWarningWhereChannelsAreDenied() {
        RedisServer redis = closing(RedisServer.start("--user default on nopass ~* resetchannels +@all".split(" ")));
        Node.Builder nodes = patientOn(redis);
        Node writer = start(nodes);
        assertThat(logged(Level.WARN)).singleElement().asString().contains("may not subscribe");
        Node reader = start(nodes);

        assertCoherent(writer, reader);
        assertCoherent(reader, writer);
    }
}
