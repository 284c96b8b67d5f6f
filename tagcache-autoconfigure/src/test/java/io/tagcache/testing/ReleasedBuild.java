package io.tagcache.testing;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A released commit that {@code scripts/upgrade-test} has built, in the directory that {@code tagcache.released} names. */
public record ReleasedBuild(String commit) {

    private static final String AUTO_CONFIGURATIONS =
            "META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports";

    public Path directory() {
        return Path.of(Objects.requireNonNull(System.getProperty("tagcache.released")), commit);
    }

    /** Starts the node on this release's library, in place of this checkout's. */
    public NodeProcess fork(Node.Builder node) {
        return fork(node, List.of("tagcache-autoconfigure/target/classes"));
    }

    public NodeProcess forkWithDerivedTags(Node.Builder node) {
        return fork(
                node, List.of("tagcache-autoconfigure/target/classes", "tagcache-jdbc/target/tagcache-jdbc-0.1.0.jar"));
    }

    private NodeProcess fork(Node.Builder node, List<String> modules) {
        Stream<String> released =
                modules.stream().map(module -> directory().resolve(module).toString());
        Stream<String> others = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !Files.exists(Path.of(entry, AUTO_CONFIGURATIONS)));
        return node.fork("-cp", Stream.concat(released, others).collect(Collectors.joining(File.pathSeparator)));
    }
}
