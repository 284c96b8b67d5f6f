package com.example.shop;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.springframework.util.Assert;

/** Looks for a cache that the application has used in each endpoint that should show it. */
final class ActuatorCheck {

    private ActuatorCheck() {}

    static void run(int port) throws IOException {
        for (String endpoint : List.of("caches", "metrics/cache.gets", "tagcache")) {
            URI uri = URI.create("http://127.0.0.1:" + port + "/actuator/" + endpoint);
            try (InputStream in = uri.toURL().openStream()) {
                String body = new String(in.readAllBytes(), StandardCharsets.UTF_8);
                Assert.state(body.contains("shop.prices"), endpoint + " does not show the cache: " + body);
            }
        }
    }
}
