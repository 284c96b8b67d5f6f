package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.catalogue.Dialect;
import io.tagcache.jdbc.internal.parse.Conditions;
import io.tagcache.jdbc.internal.parse.Cursor;
import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import io.tagcache.jdbc.internal.parse.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the statements that change a connection's settings. */
final class Settings {

    /** The settings that change neither what a query returns nor whose data it sees. */
    private static final Pattern HARMLESS = Pattern.compile(
            "\\w*timeout|application_name|client_min_messages|log_\\w+|work_mem|maintenance_work_mem|enable_\\w+|jit\\w*|\\w+_cost"
                    + "|synchronous_commit|max_parallel\\w+|plan_cache_mode|constraints|max_statement_time|max_execution_time"
                    + "|(default_)?(transaction|tx)_read_only|optimizer_\\w+|\\w+_buffer_size|sql_log_bin|sql_notes|sql_safe_updates"
                    + "|foreign_key_checks|unique_checks|session_track_\\w+|names|client_encoding|check_function_bodies"
                    + "|trace_level_\\w+|cache_size|write_delay|db_close_delay|wsrep_sync_wait");

    private static final Map<String, String> SYNONYMS = Map.of(
            "schema", Setting.SCHEMA,
            "schema_search_path", Setting.SCHEMA + " list",
            "catalog", Setting.CATALOG,
            "time_zone", "timezone",
            "tx_isolation", Setting.ISOLATION,
            "default_transaction_isolation", Setting.ISOLATION);

    private Settings() {}

    /** Gives the setting that one run of a statement makes, or null if that is harmless. */
    interface Rule {
        @Nullable
        Setting apply(Execution execution);
    }

    static Rule unknown(String name) {
        return execution -> new Setting(name, Setting.UNKNOWN, false);
    }

    static boolean isHarmless(String name) {
        return HARMLESS.matcher(name).matches();
    }

    private static @Nullable Setting setting(String written, @Nullable String value, boolean local) {
        String name = SYNONYMS.getOrDefault(written, written);
        if (isHarmless(name)) {
            return null;
        } else if (name.equals(Setting.ISOLATION) && value != null) {
            return new Setting(
                    name, value.toLowerCase(Locale.ROOT).replace('-', ' ').replace("'", ""), local);
        }
        boolean reset = name.equals(Setting.ROLE) && value != null && value.matches("(?i)'?none'?");
        return new Setting(name, reset ? null : value, local);
    }

    /** Reads what follows {@code SET}. */
    static List<Rule> ofSet(List<Node> nodes, Dialect dialect) {
        if (nodes.stream().limit(4).anyMatch(node -> node.is("transaction")) && Nodes.indexOf(nodes, "=") < 0) {
            return Nodes.indexOf(nodes, "snapshot") > 0 && Nodes.indexOf(nodes, "isolation") < 0
                    ? List.of(execution -> new Setting("snapshot", Setting.UNKNOWN, true))
                    : ofTransaction(
                            nodes,
                            nodes.get(0).is("transaction") || nodes.get(0).is("local"));
        }
        boolean several = dialect != Dialect.POSTGRESQL
                && Nodes.split(nodes, ",").stream()
                        .allMatch(part -> Nodes.indexOf(part, "=") > 0 || Nodes.indexOf(part, ":=") > 0);
        List<Rule> rules = new ArrayList<>();
        for (List<Node> assignment : several ? Nodes.split(nodes, ",") : List.of(nodes)) {
            Cursor cursor = new Cursor(assignment);
            boolean local = cursor.take("local") && dialect != Dialect.MYSQL;
            String name = nameAt(cursor);
            if (!cursor.take("=") && !cursor.take(":=")) {
                cursor.take("to");
            }
            List<Node> value = cursor.rest();
            if (!isHarmless(name)) {
                rules.add(execution -> setting(name, valueOf(value, execution), local));
            }
            if (name.equals("session_authorization")) {
                rules.add(execution -> setting(Setting.ROLE, valueOf(value, execution), local));
            }
        }
        return rules;
    }

    /** Reads what follows {@code RESET}. */
    static Rule ofReset(List<Node> nodes) {
        String name = nameAt(new Cursor(nodes));
        return execution -> setting(name.equals("all") ? Setting.ALL : name, null, false);
    }

    static Rule of(String name, List<Node> value) {
        return execution -> setting(name, valueOf(value, execution), false);
    }

    private static String nameAt(Cursor cursor) {
        if (cursor.take("session", "authorization") || cursor.take("session", "session", "authorization")) {
            return "session_authorization";
        }
        cursor.take("session");
        if (cursor.take("time", "zone")) {
            return "timezone";
        }
        boolean system = cursor.take("@@");
        String prefix = !system && cursor.take("@") ? "@" : "";
        String name = cursor.dottedName().stream().map(Node::name).collect(Collectors.joining("."));
        return prefix + (system ? name.replaceFirst("^(session|local)\\.", "") : name);
    }

    /** Finds the isolation level among the characteristics of a transaction. */
    static List<Rule> ofTransaction(List<Node> nodes, boolean local) {
        int level = Nodes.indexOf(nodes, "level");
        if (level < 0) {
            return List.of();
        }
        Node first = Nodes.at(nodes, level + 1);
        String value = first.is("read") || first.is("repeatable")
                ? first.name() + " " + Nodes.at(nodes, level + 2).name()
                : first.name();
        return List.of(execution -> new Setting(Setting.ISOLATION, value, local));
    }

    /** Reads the arguments of {@code set_config}; none stand for arguments that are not known. */
    static List<Rule> ofSetConfig(List<Node> arguments) {
        List<List<Node>> parts = Nodes.split(arguments, ",");
        Node name = parts.size() == 3 ? Conditions.value(withoutCast(parts.get(0))) : null;
        if (name == null) {
            return List.of(unknown("set_config"));
        }
        Node local = Conditions.value(parts.get(2));
        return List.of(execution -> {
            if (!(execution.valueAt(name, 0) instanceof String written)) {
                return new Setting("set_config", Setting.UNKNOWN, false);
            }
            Object isLocal = local == null ? null : execution.valueAt(local, 0);
            String value = isLocal instanceof Boolean ? valueOf(withoutCast(parts.get(1)), execution) : Setting.UNKNOWN;
            return setting(written.toLowerCase(Locale.ROOT), value, Boolean.TRUE.equals(isLocal));
        });
    }

    private static List<Node> withoutCast(List<Node> value) {
        return value.size() == 3
                        && value.get(1).is("::")
                        && (value.get(2).is("text") || value.get(2).is("varchar"))
                ? value.subList(0, 1)
                : value;
    }

    /** Returns a text that differs for different values, or null for a reset. */
    private static @Nullable String valueOf(List<Node> nodes, Execution execution) {
        if (nodes.size() == 1 && nodes.get(0).is("default")) {
            return null;
        }
        StringJoiner text = new StringJoiner(" ");
        for (Node node : nodes) {
            Object value = node.isValue() ? execution.valueAt(node, 0) : node;
            if (value == Value.Special.NULL && nodes.size() == 1) {
                return null;
            } else if (value instanceof String
                    || value instanceof Number
                    || value instanceof Boolean
                    || value instanceof UUID) {
                text.add(value instanceof String string ? "'" + string.replace("'", "''") + "'" : value.toString());
            } else if ((node.isName() && !node.isAny(Builtins.CLOCK_WORDS)) || node.is(",") || node.is("-")) {
                text.add(
                        node.kind() == Node.Kind.WORD || !node.isName()
                                ? node.spelled()
                                : '"' + node.spelled().replace("\"", "\"\"") + '"');
            } else {
                return Setting.UNKNOWN;
            }
        }
        return text.toString();
    }
}
