package io.tagcache.redis;

import io.lettuce.core.RedisCommandExecutionException;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.NestedExceptionUtils;

/** Says what an error from Redis means. */
final class RedisErrors {

    private static final List<String> REFUSALS = List.of("OOM", "TRYAGAIN", "NOSCRIPT", "WRONGTYPE");

    private RedisErrors() {}

    /** Returns whether Redis is in order and only turned this request down: it is full, or the slot is moving. */
    static boolean isRefusal(Throwable error) {
        return isReply(error) && REFUSALS.stream().anyMatch(message(error)::contains);
    }

    static boolean isFull(Throwable error) {
        return isReply(error) && message(error).contains("OOM");
    }

    static boolean isUnknownScript(Throwable error) {
        return message(error).startsWith("NOSCRIPT");
    }

    /** Returns whether the user may not run the command, or the server has it switched off. */
    static boolean isDenied(Throwable error) {
        return isReply(error) && mentions(error, "NOPERM", "can't run", "can't access", "unknown command");
    }

    /** Returns whether the error comes from how things are set up, so that waiting will not end it. */
    static boolean needsAPerson(Throwable error) {
        return !advice(error).isEmpty();
    }

    /** Names the cause and, where there is one, the fix. The text has no credential or value in it. */
    static String explain(Throwable error) {
        return advice(error) + message(error);
    }

    private static String advice(Throwable error) {
        if (mentions(error, "WRONGPASS", "NOAUTH", "invalid password", "without any password configured")) {
            return "Redis refused the credentials; check spring.data.redis.username and password: ";
        } else if (mentions(error, "unknown command", "Unknown Redis command")) {
            return "the server lacks a command; tagcache needs Redis 6.2 or later, or Valkey, with scripts on: ";
        } else if (isDenied(error)) {
            return "the Redis user lacks an ACL right that tagcache needs: ";
        } else if (mentions(error, "MOVED", "CROSSSLOT", "non local key", "hash to the same slot")) {
            return "the server is part of a Cluster; set spring.data.redis.cluster.nodes: ";
        }
        return "";
    }

    private static boolean mentions(Throwable error, String... words) {
        return Stream.of(words).anyMatch(message(error)::contains);
    }

    private static boolean isReply(Throwable error) {
        return NestedExceptionUtils.getMostSpecificCause(error) instanceof RedisCommandExecutionException;
    }

    private static String message(Throwable error) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(error);
        String message = cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
        // Redis repeats the arguments of an unknown command, and those of HELLO include the password.
        int arguments = message.indexOf(", with args");
        return arguments < 0 ? message : message.substring(0, arguments);
    }
}
