package io.tagcache.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import io.tagcache.benchmarks.fork.RedisCli;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Describes what a run was made on. */
public final class Machine {

    private static final Pattern LIBRARY = Pattern.compile("(tagcache-starter|spring-boot|spring-data-redis"
            + "|lettuce-core|caffeine|jetcache-core|redisson|hibernate-core|spring-data-jpa|jmh-core)-(\\d.*)\\.jar$");

    private Machine() {}

    public static String describe(RedisCli redis, List<String> jvmArguments) throws IOException {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        String libraries = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(jar -> LIBRARY.matcher(new File(jar).getName()))
                .filter(Matcher::matches)
                .map(match -> match.group(1) + " " + match.group(2))
                .collect(Collectors.joining(", "));
        return """
                ### Hardware and versions

                - %d cores (%s), %.0f GB, %s, shared by the callers and Redis %s
                - %s %s, with `%s`
                - %s
                """.formatted(
                        system.getAvailableProcessors(),
                        processor(system),
                        system.getTotalMemorySize() / (double) (1 << 30),
                        system.getName(),
                        redis.info("redis_version").get(0),
                        System.getProperty("java.vm.name"),
                        System.getProperty("java.version"),
                        String.join(" ", jvmArguments),
                        libraries);
    }

    private static String processor(OperatingSystemMXBean system) throws IOException {
        Path info = Path.of("/proc/cpuinfo");
        return (Files.exists(info) ? Files.readAllLines(info) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 2))
                        .findFirst()
                        .orElse(system.getArch());
    }
}
