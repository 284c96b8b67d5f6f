package io.tagcache.testing;

import java.io.IOException;
import java.io.UncheckedIOException;

/** A process that can be frozen and killed, and that never outlives this JVM. */
final class ChildProcess {

    private final Process process;
    private final Process watchdog;

    ChildProcess(ProcessBuilder command) {
        process = start(command);
        // A shutdown hook does not run when the JVM is killed, but the watchdog's input still ends.
        watchdog = start(new ProcessBuilder("sh", "-c", "read line; kill -9 " + process.pid()));
        var unused = process.onExit().thenRun(() -> watchdog.toHandle().destroyForcibly());
    }

    Process process() {
        return process;
    }

    void signal(String name) {
        Process kill = start(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()));
        if (kill.onExit().join().exitValue() != 0) {
            throw new IllegalStateException("Could not send " + name + " to process " + process.pid());
        }
    }

    /** Asks the process to end, and waits until it has. */
    void stop() {
        if (process.isAlive()) {
            signal("CONT");
            process.toHandle().destroy();
        }
        process.onExit().join();
    }

    void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    private static Process start(ProcessBuilder command) {
        try {
            return command.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
