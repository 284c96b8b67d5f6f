package io.tagcache.autoconfigure;

import static io.tagcache.autoconfigure.Settings.lines;
import static io.tagcache.autoconfigure.Settings.variables;
import static io.tagcache.autoconfigure.Settings.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tagcache.internal.startup.StartupException;
import io.tagcache.internal.startup.StartupFailureAnalyzer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.PropertySource;

class InvalidSettingsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            default-ttl           | 600                    | has no unit          | 10m
            default-ttl           | 0                      | has no unit          | 10m
            default-ttl           | 0s                     | is out of range      | from 1ms
            default-ttl           | -1m                    | is out of range      | from 1ms
            default-ttl           | 999999999999999999d    | cannot be read       | 10m
            default-ttl           | 10min                  | cannot be read       | ms, s, m, h or d
            default-ttl           | 1.5h                   | cannot be read       | PT1H30M
            default-ttl           | ${UNSET}               | placeholder          | default
            caches.a.b.ttl        | 600                    | has no unit          | 10m
            caches.a.ttl          | -5s                    | is out of range      | from 1ms
            caches.a.near.enabled | flase                  | neither true nor     | true or false
            enabled               | flase                  | neither true nor     | true or false
            key-prefix            | ${UNSET}               | placeholder          | default
            allowed-packages      | *                      | is not a package     | com.example
            near.max-size         | 64                     | has no unit          | 64MB
            near.max-size         | -1MB                   | is out of range      | from 1KB
            near.max-size         | 1.5GB                  | cannot be read       | whole number
            near.lease            | 1ms                    | is out of range      | 100ms to 1m
            near.lease            | 1h                     | is out of range      | 100ms to 1m
            redis.timeout         | 400                    | has no unit          | 90s
            redis.connect-timeout | 0s                     | is out of range      | from 1ms
            redis.max-undelivered | 0                      | is not positive      | from 1
            lock.wait             | -1s                    | is out of range      | from 1ms
            lock.expiry           | 3                      | has no unit          | 90s
            limits.value-size     | 1GB                    | is out of range      | 256MB
            limits.tags           | 50k                    | not a whole number   | from 1
            limits.tag-length     | -1                     | is not positive      | from 1
            near.max-size         | 900GB                  | does not fit in this | -Xmx
            verify.rate           | 10                     | is out of range      | 1%
            verify.rate           | 0,5                    | is not a number      | 0.01
            verify.rate           | NaN                    | is not a number      | 0.01
            verify.on-stale       | throw                  | is unknown           | warn, fail
            store                 | memory                 | is unknown           | redis, local
            """)
    void aBadValueIsRefusedWithItsPropertyCauseAndFix(String key, String value, String cause, String fix) {
        FailureAnalysis analysis = analyze(lines("tagcache." + key + "=" + value));

        assertThat(analysis.getDescription()).contains("'tagcache." + key + "'", "'" + value + "'", cause);
        assertThat(analysis.getAction()).contains(fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tagcache.defualt-ttl          | tagcache.default-ttl
            tagcache.ttl                  | tagcache.default-ttl
            tagcache.default.ttl          | tagcache.default-ttl
            tagcache.near-enabled         | tagcache.near.enabled
            tagcache.near.enable          | tagcache.near.enabled
            tagcache.cache.users.ttl      | tagcache.caches.<name>
            tagcache.caches.users         | .ttl
            tagcache.caches.users.tll     | .ttl
            tagcache.caches.users.near.ttl| .near.enabled
            tagcache.redis.password       | spring.data.redis
            tag-cache.caches.users.ttl    | tagcache.caches.<name>
            """)
    void anUnknownKeyIsRefusedWithoutShowingItsValue(String key, String hint) {
        FailureAnalysis analysis = analyze(lines(key + "=secret"));

        assertThat(analysis.getDescription())
                .contains("'" + key + "' is unknown")
                .doesNotContain("secret");
        assertThat(analysis.getAction()).contains(hint);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tagcache:\n  store:local", "tagcache:\n  store:\u00a0local", "tagcache.near: false"})
    void aSectionWithAValueIsRefused(String text) {
        assertThat(analyze(yaml(text)).getDescription()).contains("is a section");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"spring:\n  tagcache:\n    default-ttl: 5m", "spring:\n  cache:\n    tagcache.default-ttl: 5m"})
    void aSectionThatIsIndentedUnderSpringIsRefused(String text) {
        FailureAnalysis analysis = analyze(yaml(text));

        assertThat(analysis.getDescription()).contains(".tagcache.default-ttl' is under 'spring'", "application.yml");
        assertThat(analysis.getAction()).contains("Write 'tagcache.default-ttl'", "do not indent");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.01", "1%", "1 %", ".01", "1e-2"})
    void aRateIsANumberOrAPercentage(String rate) {
        assertThat(Settings.from(lines("tagcache.verify.rate=" + rate))
                        .properties()
                        .verify()
                        .rate())
                .isEqualTo(0.01);
    }

    @Test
    void aMisspeltVariableIsRefused() {
        assertThat(analyze(variables(Map.of("TAGCACHE_DEFAULT_TLL", "1m"))).getAction())
                .contains("tagcache.default-ttl");
    }

    @Test
    void aColonThatEndsAKeyInAPropertiesFileIsExplained() {
        assertThat(analyze(lines("tagcache.caches.user:list.ttl=1m")).getAction())
                .contains("'\\:'");
    }

    @Test
    void theMessageSaysWhereTheValueWasWritten() {
        assertThat(analyze(yaml("tagcache:\n  defaultTtl: 600")).getDescription())
                .contains("application.yml", "2:15");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void startUpFailsWithOurReportEvenIfBeansAreLazy(CapturedOutput output) {
        SpringApplication application = new SpringApplication(SettingsConfiguration.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        application.setLazyInitialization(true);

        assertThatException().isThrownBy(() -> application.run("--tagcache.default-ttl=600"));
        assertThat(output).contains("APPLICATION FAILED TO START", "is '600', which has no unit", "such as 90s or 10m");
    }

    private static FailureAnalysis analyze(PropertySource<?> source) {
        Throwable failure = catchThrowable(() -> Settings.from(source));
        assertThat(failure).hasRootCauseInstanceOf(StartupException.class);
        return new StartupFailureAnalyzer().analyze(failure);
    }
}
