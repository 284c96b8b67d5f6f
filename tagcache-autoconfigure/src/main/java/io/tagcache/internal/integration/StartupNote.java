package io.tagcache.internal.integration;

/** A bean that adds a sentence to the line that the library logs at start-up. */
public interface StartupNote {

    String text();
}
