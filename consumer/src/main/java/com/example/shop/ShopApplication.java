package com.example.shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts, checks the cache, and ends. A failed check ends it with an exception. */
@SpringBootApplication
public class ShopApplication {

    public static void main(String[] arguments) throws Exception {
        ConfigurableApplicationContext context = SpringApplication.run(ShopApplication.class, arguments);
        if (context.getEnvironment().containsProperty("shop.restart-trigger")) {
            RestartCheck.run(context);
            return;
        }
        // No System.exit: the JVM ends only if the cache leaves no thread that would keep it alive.
        try (context) {
            CachingCheck.run(context);
            Integer port = context.getEnvironment().getProperty("local.server.port", Integer.class);
            if (port != null) {
                ActuatorCheck.run(port);
                boolean derived = context.getEnvironment().getProperty("tagcache.jdbc.enabled", Boolean.class, true);
                DerivedTagsCheck.run(context, derived);
                if (derived) {
                    ActuatorCheck.expect(port, "tagcache", "\"table\":\"stock\"");
                }
            }
        }
        System.out.println("The shop's checks passed.");
    }
}
