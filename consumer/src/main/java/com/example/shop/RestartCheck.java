package com.example.shop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.util.Assert;

/** Caches a record, has DevTools restart the application, and reads it into the reloaded class. */
final class RestartCheck {

    /** A system property is the one place that outlives the application's classes. */
    private static final String OLD_THREADS = "shop.old-threads";

    private RestartCheck() {}

    static void run(ApplicationContext context) {
        // DevTools would catch a failure, and wait for the next change.
        try {
            if (System.getProperties().get(OLD_THREADS) instanceof Thread[] oldThreads) {
                afterRestart(context, oldThreads);
                System.out.println("The shop's checks passed.");
                System.exit(0);
            }
            beforeRestart(context);
        } catch (IOException | InterruptedException | RuntimeException e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static void beforeRestart(ApplicationContext context) throws IOException {
        String loader = Product.class.getClassLoader().getClass().getSimpleName();
        Assert.state(loader.equals("RestartClassLoader"), "DevTools is not active");
        CachingCheck.run(context);
        List<Thread> threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("(tagcache|lettuce).*"))
                .toList();
        Assert.state(threads.stream().anyMatch(thread -> thread.getName().startsWith("tagcache")), "Found no threads");
        System.getProperties().put(OLD_THREADS, threads.toArray(Thread[]::new));
        // With no web server, nothing else keeps the JVM alive until the restart.
        new Thread(RestartCheck::failAfterAMinute).start();
        Path trigger = Path.of(context.getEnvironment().getRequiredProperty("shop.restart-trigger"));
        Files.writeString(trigger, Instant.now().toString());
    }

    private static void afterRestart(ApplicationContext context, Thread[] oldThreads) throws InterruptedException {
        CachingCheck.read(context.getBean(Catalog.class), 0, "after a restart");
        CachingCheck.run(context);
        for (Thread thread : oldThreads) {
            thread.join(10_000);
            Assert.state(!thread.isAlive(), thread.getName() + " has outlived the restart");
        }
    }

    private static void failAfterAMinute() {
        try {
            Thread.sleep(60_000);
        } catch (InterruptedException e) {
            return;
        }
        System.err.println("DevTools has not restarted the application.");
        System.exit(1);
    }
}
