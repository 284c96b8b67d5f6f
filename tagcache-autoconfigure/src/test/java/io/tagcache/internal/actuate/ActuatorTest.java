package io.tagcache.internal.actuate;

import static io.tagcache.EntryOptions.tags;
import static io.tagcache.testing.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Goes through Boot's own discovery, access rules and JSON mapping, by way of a private MBean server. */
class ActuatorTest {

    private final MBeanServer server = MBeanServerFactory.newMBeanServer();

    @Test
    void theEndpointIsOffUntilItIsExposed() {
        try (Node node = Node.local().actuator().start()) {
            assertThat(node.context().getBeanNamesForType(TagCacheEndpoint.class))
                    .isEmpty();
        }
    }

    @Test
    void readOnlyAccessTakesAwayEviction() throws JMException {
        Node node = exposed(Node.local())
                .properties("management.endpoint.tagcache.access=READ_ONLY")
                .start();
        try (node) {
            assertThat(server.getMBeanInfo(name("Tagcache")).getOperations())
                    .extracting(MBeanOperationInfo::getName)
                    .containsExactlyInAnyOrder("read", "journal");
        }
    }

    @Test
    void answersAreMappedWithTheirOptionalParametersLeftOut() throws JMException {
        Node.Builder application = exposed(Node.on(RedisServer.shared()).patient());
        try (Node node = application.start();
                Node other = application.properties("spring.jmx.enabled=false").start()) {
            other.cache("books").put(7L, "confidential", tags("shelf/1"));

            await().untilAsserted(() -> assertThat(((Overview) node.bean(TagCacheEndpoint.class)
                                    .read(null, null, null)
                                    .getBody())
                            .nodes())
                    .extracting(Overview.Node::self)
                    .containsExactlyInAnyOrder(true, false));
            assertThat(call("Tagcache", "read", null, null, null).toString()).contains("kind=standalone", "state=UP");
            await().untilAsserted(() -> assertThat(
                            call("Tagcache", "read", "shelf/1", null, null).toString())
                    .contains("{cache=books, key=7}"));
            assertThat(call("Tagcache", "read", null, "books", "7").toString())
                    .contains("tags=[shelf/1]")
                    .doesNotContain("confidential");
            assertThat(call("Tagcache", "evict", "shelf/1")).containsEntry("delivered", true);
            assertThat(other.cache("books").get(7L)).isNull();
            assertThat(call("Tagcache", "read", null, null, null).toString())
                    .contains("recentEvictions=[{at=2", "tags=[shelf/1]");
            assertThat(call("Tagcache", "read", null, "books", "7").toString())
                    .contains("evictedBy={at=2", "tags=[shelf/1]");

            other.cache("authors").put(1, "value");
            assertThat(call("Tagcache", "clear", "authors")).containsEntry("status", 400);
            assertThat(other.cache("authors").get(1)).isNotNull();
            assertThat(call("Tagcache", "clear", "all").toString()).contains("delivered=true");
            assertThat(other.cache("authors").get(1)).isNull();
        }
    }

    @Test
    void bootsCachesEndpointListsAndClears() throws JMException {
        try (Node node = exposed(Node.local()).start()) {
            node.cache("books").put(1, "value");

            assertThat(call("Caches", "caches").toString()).contains("books");
            call("Caches", "clearCaches");

            assertThat(node.cache("books").get(1)).isNull();
        }
    }

    @Test
    void anOutageIsVisibleAndLeavesTheApplicationUp() throws JMException {
        try (RedisServer redis = RedisServer.start();
                Node node = exposed(Node.on(redis)).start()) {
            await().untilAsserted(() -> assertThat(component().toString()).contains("status=UP", "store=standalone"));
            redis.kill();
            await().untilAsserted(() -> assertThat(component().toString()).contains("status=DEGRADED", "outage="));

            assertThat(call("Health", "health")).containsEntry("status", "UP");
            TagCacheEndpoint endpoint = node.bean(TagCacheEndpoint.class);
            assertThat(endpoint.evict("news").delivered()).isFalse();
            assertThat(endpoint.read("news", null, null).getStatus()).isEqualTo(503);
            assertThat(endpoint.read(null, "books", "7").getStatus()).isEqualTo(503);
            assertThat(((Overview) endpoint.read(null, null, null).getBody())
                            .store()
                            .undeliveredEvictions())
                    .isEqualTo(1);
        }
    }

    @Test
    void theHealthIndicatorIsSwitchedOffLikeBootsOwn() {
        Node.Builder application = Node.local().properties("management.health.defaults.enabled=false");
        try (Node off = application.start();
                Node on = application
                        .properties("management.health.tagcache.enabled=true")
                        .start()) {
            assertThat(off.context().containsBean("tagcacheHealthIndicator")).isFalse();
            assertThat(on.context().containsBean("tagcacheHealthIndicator")).isTrue();
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void theHealthIndicatorCreatesNoBeanBeforeThePostProcessorsAreReady(CapturedOutput output) {
        Node.local().actuator().start().close();

        assertThat(output.getAll()).doesNotContain("not eligible for getting processed");
    }

    @Test
    void actuatorAndMicrometerAreOptional() {
        FilteredClassLoader without = new FilteredClassLoader(
                "io.micrometer.core", "org.springframework.boot.actuate", "org.springframework.boot.health");
        try (Node node = Node.local()
                .initializer(context -> context.setClassLoader(without))
                .start()) {
            assertThat(node.cache("books").get(1, () -> "value")).isEqualTo("value");
            assertThat(node.context().getBeanDefinitionNames())
                    .doesNotContain("tagCacheMetrics", "tagCacheEndpoint", "tagcacheHealthIndicator");
        }
    }

    @Test
    void withCachingOffThereIsNothingToShow() {
        try (Node node =
                exposed(Node.local()).properties("tagcache.enabled=false").start()) {
            assertThat(node.context().getBeanDefinitionNames())
                    .doesNotContain("tagCacheMetrics", "tagCacheEndpoint", "tagcacheHealthIndicator");
        }
    }

    private Node.Builder exposed(Node.Builder application) {
        return application
                .actuator()
                .autoConfigure("JmxEndpoint", "Jackson", "JacksonEndpoint")
                .bean(MBeanServer.class, server)
                .properties(
                        "spring.jmx.enabled=true",
                        "management.endpoints.jmx.exposure.include=*",
                        "management.endpoint.health.show-details=always");
    }

    private Object component() throws JMException {
        Map<Object, Object> health = call("Health", "health");
        assertThat(health.get("components")).asInstanceOf(MAP).containsKey("tagcache");
        return ((Map<?, ?>) health.get("components")).get("tagcache");
    }

    @SuppressWarnings("unchecked")
    private Map<Object, Object> call(String endpoint, String operation, Object... arguments) throws JMException {
        return (Map<Object, Object>) server.invoke(name(endpoint), operation, arguments, null);
    }

    private static ObjectName name(String endpoint) throws JMException {
        return new ObjectName("org.springframework.boot:type=Endpoint,name=" + endpoint);
    }
}
