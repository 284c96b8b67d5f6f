package io.tagcache.benchmarks.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.Serializable;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.core.serializer.DefaultDeserializer;
import org.springframework.util.SerializationUtils;

/**
 * A {@link ShopNode} in a JVM of its own. Commands and replies are lines on its standard streams, and its other output is
 * passed on. It stops when its input ends, so it does not outlive the run.
 */
final class NodeProcess implements AutoCloseable {

    private static final String MESSAGE = "message ";

    private final Process process;
    private final BufferedReader output;
    private final Writer input;

    NodeProcess(List<String> jvmArguments, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmArguments);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), ShopNode.class.getName()));
        command.addAll(List.of(arguments));
        this.process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        this.output = process.inputReader(UTF_8);
        this.input = process.outputWriter(UTF_8);
    }

    /** Runs in the node's JVM: replies once to say that it is ready, and then to each command. */
    static void serve(Function<Command, Tally> node, PrintStream replies) throws IOException {
        replies.println(encode(new Tally()));
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            replies.println(encode(node.apply((Command) decode(line))));
        }
    }

    void send(Command command) throws IOException {
        input.write(encode(command) + "\n");
        input.flush();
    }

    Tally reply() throws IOException {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(MESSAGE)) {
                return (Tally) decode(line);
            }
            System.out.println(line);
        }
        throw new IOException("A node has stopped; its output is above");
    }

    @Override
    public void close() throws IOException {
        try {
            input.close();
            process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
        } finally {
            process.destroyForcibly().onExit().join();
        }
    }

    private static String encode(Serializable message) {
        return MESSAGE
                + Base64.getEncoder().encodeToString(Objects.requireNonNull(SerializationUtils.serialize(message)));
    }

    private static Object decode(String line) throws IOException {
        return new DefaultDeserializer()
                .deserialize(new ByteArrayInputStream(Base64.getDecoder().decode(line.substring(MESSAGE.length()))));
    }
}
