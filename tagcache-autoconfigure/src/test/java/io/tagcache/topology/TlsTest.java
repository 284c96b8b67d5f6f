package io.tagcache.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.outage.Scene;
import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The servers ask for a client certificate too. The tests' own connections use a second, plain port. */
class TlsTest extends Scene {

    private static final String PASSWORD = "password";

    private static Path certificate;
    private static Path key;

    private final int port = RedisServer.freePort();

    @BeforeAll
    static void makeCertificate(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("keys.p12");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        command.addAll(List.of("-genkeypair", "-alias", "redis", "-keyalg", "RSA", "-dname", "CN=redis"));
        command.addAll(List.of("-ext", "san=ip:" + Redis.HOST, "-storepass", PASSWORD, "-keystore", file.toString()));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        certificate = pem(directory, "CERTIFICATE", keys.getCertificate("redis").getEncoded());
        key = pem(
                directory,
                "PRIVATE KEY",
                keys.getKey("redis", PASSWORD.toCharArray()).getEncoded());
    }

    @Test
    void oneServerIsReachedWithAnSslBundle() {
        Node.Builder nodes = withBundle(server(port));

        assertCoherent(start(nodes), start(nodes));
    }

    @Test
    void soIsASentinelAndThePrimaryThatItNames() {
        RedisServer primary = server(port, "--tls-replication", "yes");
        int sentinelPort = RedisServer.freePort();
        server(sentinelPort, "--tls-replication", "yes", "--sentinel")
                .command("SENTINEL", "MONITOR", "main", Redis.HOST, String.valueOf(port), "1");
        Node.Builder nodes = withBundle(primary)
                .properties("spring.data.redis.sentinel.master=main")
                .properties("spring.data.redis.sentinel.nodes=" + Redis.HOST + ":" + sentinelPort);

        Node node = start(nodes);

        assertCoherent(node, start(nodes));
        assertThat(status(node).kind()).isEqualTo("sentinel");
    }

    @Test
    void soIsACluster() {
        RedisServer only = server(port, "--cluster-enabled", "yes", "--tls-cluster", "yes");
        only.command("CONFIG", "SET", "cluster-announce-ip", Redis.HOST);
        only.admin().clusterAddSlots(IntStream.range(0, 16_384).toArray());
        Node.Builder nodes = withBundle(only).properties("spring.data.redis.cluster.nodes=" + Redis.HOST + ":" + port);

        Node node = start(nodes);

        assertCoherent(node, start(nodes));
        assertThat(status(node).kind()).isEqualTo("cluster");
    }

    @Test
    void aCertificateThatIsNotTrustedIsNamed() {
        Node node = start(patientOn(server(port))
                .properties("spring.data.redis.port=" + port, "spring.data.redis.ssl.enabled=true"));

        assertThat(status(node).outage()).contains("TLS handshake failed");
    }

    private RedisServer server(int tlsPort, String... more) {
        List<String> arguments = new ArrayList<>(List.of("--tls-port", String.valueOf(tlsPort)));
        arguments.addAll(List.of("--tls-cert-file", certificate.toString(), "--tls-key-file", key.toString()));
        arguments.addAll(List.of("--tls-ca-cert-file", certificate.toString()));
        arguments.addAll(List.of(more));
        return closing(RedisServer.start(arguments.toArray(String[]::new)));
    }

    private Node.Builder withBundle(RedisServer server) {
        return patientOn(server)
                .properties("spring.data.redis.port=" + port, "spring.data.redis.ssl.bundle=redis")
                .properties("spring.ssl.bundle.pem.redis.truststore.certificate=" + certificate.toUri())
                .properties("spring.ssl.bundle.pem.redis.keystore.certificate=" + certificate.toUri())
                .properties("spring.ssl.bundle.pem.redis.keystore.private-key=" + key.toUri());
    }

    private static Path pem(Path directory, String kind, byte[] content) throws IOException {
        String text = "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(content));
        return Files.writeString(Files.createTempFile(directory, "redis", ".pem"), text);
    }
}
