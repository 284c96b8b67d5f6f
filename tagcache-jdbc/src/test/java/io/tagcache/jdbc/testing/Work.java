package io.tagcache.jdbc.testing;

/** Something that a test does with a database. */
@FunctionalInterface
public interface Work {

    void run() throws Exception;

    default void runUnchecked() {
        try {
            run();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
