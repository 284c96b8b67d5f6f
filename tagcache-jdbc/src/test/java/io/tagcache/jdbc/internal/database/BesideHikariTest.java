package io.tagcache.jdbc.internal.database;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.micrometer.MicrometerMetricsTrackerFactory;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BesideHikariTest {

    /** Actuator gives every pool a tracker. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPoolWithMetersIsCopiedWithoutThem(boolean byTracker) throws SQLException {
        MeterRegistry meters = new SimpleMeterRegistry();
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl("jdbc:h2:mem:");
            if (byTracker) {
                pool.setMetricsTrackerFactory(new MicrometerMetricsTrackerFactory(meters));
            } else {
                pool.setMetricRegistry(meters);
            }

            try (Connection connection = BesideHikari.connect(pool)) {
                assertThat(connection.isValid(10)).isTrue();
                assertThat(meters.getMeters()).isEmpty();
            }
        }
    }
}
