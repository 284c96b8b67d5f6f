package io.tagcache.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** A {@link Node} in a JVM of its own. A test drives it with lines of text, which its {@link Commands} bean answers. */
public final class NodeProcess implements AutoCloseable {

    private static final String READY = "0";
    private static final String SUCCESS = "+";
    private static final String FAILURE = "-";

    private final Map<String, CompletableFuture<String>> replies = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();
    private final ChildProcess child;
    private final PrintStream input;
    private volatile boolean ended;

    /** What the node does for the test. Each command runs on a thread of its own. */
    public interface Commands {

        /** Runs a command of one line, and returns a reply of one line. */
        String run(String command) throws Exception;
    }

    NodeProcess(Node.Builder node, List<String> jvmOptions) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"));
        command.addAll(jvmOptions);
        command.add(NodeProcess.class.getName());
        node.autoConfigurations.forEach(name -> command.add("auto:" + name));
        node.beans.forEach(type -> command.add("bean:" + type.getName()));
        node.properties.forEach((name, value) -> command.add("property:" + name + "=" + value));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        child = new ChildProcess(builder);
        input = new PrintStream(child.process().getOutputStream(), true, UTF_8);
        CompletableFuture<String> ready = expect(READY);
        Background.daemon(this::readReplies);
        Background.daemon(() -> lines(child.process().getErrorStream())
                .forEach(line -> System.err.println("[" + child.process().pid() + "] " + line)));
        await(ready);
    }

    /** Sends a command. The reply fails if the command throws or the node dies first. */
    public CompletableFuture<String> send(String command) {
        String id = String.valueOf(ids.incrementAndGet());
        CompletableFuture<String> reply = expect(id);
        input.println(id + " " + command);
        return reply;
    }

    /** Sends a command and waits for its reply. */
    public String call(String command) {
        return await(send(command));
    }

    public boolean isRunning() {
        return child.process().isAlive();
    }

    public void freeze() {
        child.signal("STOP");
    }

    public void thaw() {
        child.signal("CONT");
    }

    /** Shuts the application down in an orderly way. */
    public void stop() {
        child.stop();
    }

    public void kill() {
        child.kill();
    }

    @Override
    public void close() {
        kill();
    }

    public static void main(String[] arguments) {
        PrintStream output = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        Node.Builder builder = new Node.Builder();
        builder.properties.clear();
        for (String argument : arguments) {
            String[] parts = argument.split(":", 2);
            switch (parts[0]) {
                case "auto" -> builder.autoConfigure(parts[1]);
                case "bean" -> builder.beans(ClassUtils.resolveClassName(parts[1], null));
                default -> builder.properties(parts[1]);
            }
        }
        Node node = builder.start();
        node.context().registerShutdownHook();
        output.println(READY + " " + SUCCESS);
        lines(System.in)
                .map(line -> line.split(" ", 2))
                .forEach(line -> Background.daemon(() -> output.println(line[0] + " " + answer(node, line[1]))));
    }

    private static String answer(Node node, String command) {
        try {
            return SUCCESS + node.bean(Commands.class).run(command);
        } catch (Exception | Error e) {
            return FAILURE + e.toString().replace('\n', ' ');
        }
    }

    private static Stream<String> lines(InputStream stream) {
        return new BufferedReader(new InputStreamReader(stream, UTF_8)).lines();
    }

    private static String await(CompletableFuture<String> reply) {
        return reply.orTimeout(Waiting.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }

    private CompletableFuture<String> expect(String id) {
        CompletableFuture<String> reply = new CompletableFuture<>();
        replies.put(id, reply);
        if (ended) {
            failUnanswered();
        }
        return reply;
    }

    private void readReplies() {
        try {
            lines(child.process().getInputStream()).forEach(line -> complete(line.split(" ", 2)));
        } finally {
            ended = true;
            failUnanswered();
        }
    }

    private void complete(String[] line) {
        CompletableFuture<String> reply = replies.remove(line[0]);
        if (reply == null) {
            System.err.println(String.join(" ", line));
        } else if (line[1].startsWith(SUCCESS)) {
            reply.complete(line[1].substring(1));
        } else {
            reply.completeExceptionally(new IllegalStateException(line[1].substring(1)));
        }
    }

    private void failUnanswered() {
        replies.values().forEach(reply -> reply.completeExceptionally(new IllegalStateException("The node has ended")));
    }
}
