package com.example.shop;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import org.springframework.util.Assert;

/** Looks for the cache in each endpoint that should show it. */
final class ActuatorCheck {

    private ActuatorCheck() {}

    static void run(int port) throws IOException {
        expect(port, "caches", "shop.prices");
        expect(port, "metrics/cache.gets", "shop.prices");
        expect(port, "tagcache", "shop.prices");
        expect(port, "tagcache?tag=catalog", "shop.prices");
        expect(port, "health", "tagcache");
    }

    static void expect(int port, String endpoint, String text) throws IOException {
        URI uri = URI.create("http://127.0.0.1:" + port + "/actuator/" + endpoint);
        try (InputStream in = uri.toURL().openStream()) {
            String body = new String(in.readAllBytes(), StandardCharsets.UTF_8);
            Assert.state(body.contains(text), endpoint + " does not show " + text + ": " + body);
        }
    }
}
