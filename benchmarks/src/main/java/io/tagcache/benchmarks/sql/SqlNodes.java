package io.tagcache.benchmarks.sql;

import io.tagcache.benchmarks.Bench;
import io.tagcache.benchmarks.Machine;
import io.tagcache.benchmarks.Postgres;
import io.tagcache.benchmarks.Servers;
import io.tagcache.benchmarks.app.BootApp;
import io.tagcache.benchmarks.app.Node;
import io.tagcache.benchmarks.app.Scenario.Store;
import io.tagcache.benchmarks.fork.RedisCli;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts applications in this JVM, on a throwaway Redis and PostgreSQL. */
final class SqlNodes {

    final RedisCli redis;
    final Postgres postgres = new Postgres();

    SqlNodes() throws Exception {
        this.redis = new RedisCli(new Servers().ports(Store.REDIS));
    }

    ConfigurableApplicationContext withTagcache(Class<?> application, String url, String... properties) {
        return builder(application, url).properties(properties).run();
    }

    ConfigurableApplicationContext withoutTagcache(Class<?> application, String url) {
        return builder(application, url).properties(BootApp.properties()).run();
    }

    /** Prints the tables with what they were measured on, and writes them to a file of that name. */
    void report(String name, String tables) throws IOException {
        String text = tables + "\n"
                + Machine.describe(redis, ManagementFactory.getRuntimeMXBean().getInputArguments())
                + postgres.describe();
        Path file = Files.writeString(Files.createDirectories(Bench.OUTPUT).resolve(name + ".md"), text);
        System.out.printf("%n%s%nWrote %s%n", text, file);
    }

    static String verdict(boolean met) {
        return met ? "met" : "**not met**";
    }

    private SpringApplicationBuilder builder(Class<?> application, String url) {
        return Node.application(redis.ports())
                .sources(application)
                .properties(
                        "spring.datasource.url=" + url,
                        "spring.data.redis.repositories.enabled=false",
                        // Hibernate would use Redisson, which is on the class path for the shop.
                        "spring.jpa.properties.hibernate.cache.use_second_level_cache=false");
    }
}
