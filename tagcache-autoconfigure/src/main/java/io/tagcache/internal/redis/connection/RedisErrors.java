package io.tagcache.internal.redis.connection;

import io.lettuce.core.RedisCommandExecutionException;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.util.ConcurrentModificationException;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.springframework.core.NestedExceptionUtils;

/** Says what an error from Redis means. */
public final class RedisErrors {

    // Inside a script's error the code is not at the start, and the text may go on to name a key.
    private static final Pattern REFUSAL = Pattern.compile("(^|[ -])(OOM|TRYAGAIN|NOSCRIPT|WRONGTYPE) ");

    private static final Pattern ACROSS_SHARDS = Pattern.compile("CROSSSLOT|same (hash ?)?(slot|shard|node)");
    private static final Pattern NO_COMMAND =
            Pattern.compile("(?i)(unknown|unsupported) (\\w+ )?command|command .*not (allowed|supported|available)");

    /** How Lettuce begins the message that names the address. */
    private static final String UNABLE = "Unable to connect to ";

    private RedisErrors() {}

    /** Returns whether Redis is in order and only turned this request down: it is full, or the slot is moving. */
    public static boolean isRefusal(Throwable error) {
        return isReply(error) && REFUSAL.matcher(message(error)).find();
    }

    /** Returns whether the error comes from a mistake in code, which neither Redis nor the network can cause. */
    public static boolean isBug(Throwable error) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(error);
        return cause instanceof NullPointerException
                || cause instanceof ClassCastException
                || cause instanceof IndexOutOfBoundsException
                || cause instanceof ArithmeticException
                || cause instanceof NoSuchElementException
                || cause instanceof ConcurrentModificationException
                || cause instanceof BufferUnderflowException
                || cause instanceof BufferOverflowException
                || cause instanceof LinkageError;
    }

    public static boolean isFull(Throwable error) {
        return isRefusal(error) && mentions(error, "OOM ");
    }

    public static boolean isUnknownScript(Throwable error) {
        return message(error).startsWith("NOSCRIPT");
    }

    /** Returns whether the user may not run the command, or the server has it switched off. */
    static boolean isDenied(Throwable error) {
        return isReply(error) && (lacksRight(error) || lacksCommand(error));
    }

    /** Returns whether a command was refused because its keys may lie on different shards. */
    static boolean isAcrossShards(Throwable error) {
        return isReply(error) && ACROSS_SHARDS.matcher(message(error)).find();
    }

    /** Redis and Valkey word this differently inside a script, and from one version to the next. */
    private static boolean lacksRight(Throwable error) {
        return mentions(error, "NOPERM", "can't run", "can't access", "ACL failure", "o permissions to");
    }

    private static boolean lacksCommand(Throwable error) {
        return NO_COMMAND.matcher(message(error)).find();
    }

    /** Names the cause and, where there is one, the fix. The text has no credential or value in it. */
    public static String explain(Throwable error) {
        Throwable informative = mostInformative(error);
        String attempt = String.valueOf(informative.getMessage());
        return adviceOn(informative)
                + message(informative)
                + (attempt.startsWith(UNABLE)
                        ? " (" + attempt.substring(UNABLE.length()).replace("/<unresolved>", "") + ")"
                        : "");
    }

    /** Returns the fix if the error comes from how things are set up, so that waiting will not end it, or else "". */
    public static String advice(Throwable error) {
        return adviceOn(mostInformative(error));
    }

    /** When several servers were tried, what each said is a suppressed exception. */
    private static Throwable mostInformative(Throwable error) {
        return Stream.concat(Stream.of(error), chain(error).flatMap(cause -> Stream.of(cause.getSuppressed())))
                .filter(candidate -> !adviceOn(candidate).isEmpty())
                .findFirst()
                .orElse(error);
    }

    private static String adviceOn(Throwable error) {
        if (mentions(error, "WRONGPASS", "NOAUTH", "invalid password", "without any password configured")) {
            return "Redis refused the credentials; check the username and password under spring.data.redis: ";
        } else if (chain(error).anyMatch(SSLException.class::isInstance) || mentions(error, "certification path")) {
            return "the TLS handshake failed; check spring.data.redis.ssl and the server's certificate: ";
        } else if (lacksCommand(error)) {
            return "the server lacks a command; tagcache needs Redis 6.0 or later, or Valkey, with scripts on: ";
        } else if (isDenied(error)) {
            return "the Redis user lacks an ACL right that tagcache needs: ";
        } else if (mentions(error, "MOVED ", "non local key")) {
            return "the server is part of a Cluster; set spring.data.redis.cluster.nodes: ";
        } else if (mentions(error, "cluster support disabled")) {
            return "the server is not part of a Cluster; set spring.data.redis.host instead of cluster.nodes: ";
        } else if (mentions(error, "No such master")) {
            return "Sentinel does not know the name in spring.data.redis.sentinel.master: ";
        }
        return "";
    }

    private static Stream<Throwable> chain(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause);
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
