package io.tagcache.jdbc.internal.session;

import io.tagcache.internal.core.dependencies.CurrentLoad;
import io.tagcache.jdbc.internal.database.Defaults;
import io.tagcache.jdbc.internal.rules.Setting;
import java.sql.Connection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What has been set on one connection and may change what its queries see: a schema, a role, a variable, the isolation
 * level. What is as the pool made it is left out.
 */
final class SessionSettings {

    private final Map<String, String> ofSession = new HashMap<>(2);
    private final Map<String, String> ofTransaction = new HashMap<>(2);

    /** The session's settings that the open transaction has changed. Only some databases undo that in a rollback. */
    private final Set<String> changed = new HashSet<>(2);

    /** The default values that a cached method has chosen. For another caller it may choose others. */
    private final Map<String, String> chosenDefaults = new HashMap<>(2);

    /** What the connection's borrower has set so far. */
    private final Set<String> setByBorrower = new HashSet<>(2);

    private int sessionIsolation;
    private int transactionIsolation;

    synchronized void apply(Setting setting, boolean inTransaction, Defaults defaults) {
        String name = setting.name();
        String value = setting.isKnown() ? setting.value() : unknown();
        // Going back to the default after another value is tidying up, and no choice.
        if (setByBorrower.add(name) && value != null && defaults.isDefault(name, value) && CurrentLoad.get() != null) {
            chosenDefaults.put(name, value);
        }
        if (name.equals(Setting.ISOLATION)) {
            if (setting.local()) {
                transactionIsolation = levelOf(value);
            } else {
                sessionIsolation = levelOf(value);
            }
        } else if (name.equals(Setting.ALL)) {
            if (inTransaction) {
                changed.addAll(ofSession.keySet());
            }
            // PostgreSQL's RESET ALL leaves the role as it is.
            ofSession.keySet().removeIf(each -> !each.equals(Setting.ROLE));
            ofTransaction.keySet().removeIf(each -> !each.equals(Setting.ROLE));
        } else if (setting.local()) {
            boolean usual = value == null || defaults.isDefault(name, value);
            if (usual && !ofSession.containsKey(name)) {
                ofTransaction.remove(name);
            } else {
                ofTransaction.put(name, String.valueOf(value));
            }
        } else {
            ofTransaction.remove(name);
            String before = value == null || defaults.isDefault(name, value)
                    ? ofSession.remove(name)
                    : ofSession.put(name, value);
            if (inTransaction && !Objects.equals(before, ofSession.get(name))) {
                changed.add(name);
            }
        }
    }

    /** A level that cannot be read may be the lowest. Zero stands for the pool's. */
    private static int levelOf(@Nullable String text) {
        String level = text == null ? "" : text.toLowerCase(Locale.ROOT);
        if (text == null || level.contains("default")) {
            return 0;
        } else if (level.contains("serializable")) {
            return Connection.TRANSACTION_SERIALIZABLE;
        } else if (level.contains("repeatable") || level.contains("snapshot")) {
            return Connection.TRANSACTION_REPEATABLE_READ;
        }
        return level.matches(".*read.committed.*")
                ? Connection.TRANSACTION_READ_COMMITTED
                : Connection.TRANSACTION_READ_UNCOMMITTED;
    }

    synchronized void isolate(int level) {
        sessionIsolation = level;
    }

    synchronized int isolation(Defaults defaults) {
        return transactionIsolation != 0
                ? transactionIsolation
                : sessionIsolation != 0 ? sessionIsolation : defaults.isolation();
    }

    /** Gives a setting a value that equals no other, since it is not known what a failed statement left. */
    synchronized void makeUnknown(String name) {
        if (!name.equals(Setting.ISOLATION) && !name.equals(Setting.ALL)) {
            ofTransaction.remove(name);
            ofSession.put(name, unknown());
        }
    }

    private static String unknown() {
        return "unknown " + UUID.randomUUID();
    }

    /** Is told of a rollback to a savepoint, or of an error, after which either value of a setting may hold. */
    synchronized void mayBeUndone() {
        changed.forEach(name -> ofSession.put(name, unknown()));
        ofTransaction.replaceAll((name, value) -> unknown());
    }

    synchronized void statementEnded() {
        ofTransaction.clear();
    }

    synchronized void transactionEnded(boolean committed) {
        if (!committed) {
            mayBeUndone();
        }
        changed.clear();
        ofTransaction.clear();
        transactionIsolation = 0;
    }

    synchronized void borrowerLeft() {
        chosenDefaults.clear();
        setByBorrower.clear();
    }

    synchronized void forgetValues() {
        ofSession.clear();
        ofTransaction.clear();
    }

    synchronized boolean hasValues() {
        return !ofSession.isEmpty() || !ofTransaction.isEmpty() || !chosenDefaults.isEmpty();
    }

    /** Returns whether the next borrower of the connection would find it changed. */
    synchronized boolean outlastBorrower(Defaults defaults) {
        return !ofSession.isEmpty() || (sessionIsolation != 0 && sessionIsolation != defaults.isolation());
    }

    synchronized boolean hasOwnIsolation() {
        return sessionIsolation != 0;
    }

    synchronized @Nullable String get(String name) {
        return ofTransaction.getOrDefault(name, ofSession.getOrDefault(name, chosenDefaults.get(name)));
    }

    synchronized Map<String, String> all() {
        Map<String, String> all = new HashMap<>(chosenDefaults);
        all.putAll(ofSession);
        all.putAll(ofTransaction);
        return all;
    }
}
