package io.tagcache.jdbc.internal.catalogue;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rights of a user of MySQL or MariaDB, from {@code SHOW GRANTS}, which includes those of its active roles. */
final class Grants {

    private static final String NAME = "(\\*|`(?:[^`]|``)*+`|\"(?:[^\"]|\"\")*+\"|[^.\\s]++)";
    private static final Pattern LINE =
            Pattern.compile("(GRANT|REVOKE) (.+?) ON " + NAME + "\\." + NAME + " (?:TO|FROM) ");

    /** The rights that make a table show in the information schema. */
    private static final List<String> TABLE_RIGHTS = List.of("SELECT", "INSERT", "UPDATE", "DELETE", "REFERENCES");

    private final List<Grant> grants = new ArrayList<>();

    void add(String line) {
        Matcher parts = LINE.matcher(line);
        if (parts.lookingAt()) {
            String table = parts.group(4).equals("*") ? null : unquoted(parts.group(4));
            String schema = unquoted(parts.group(3));
            grants.add(new Grant(
                    parts.group(1).equals("REVOKE"),
                    List.of(parts.group(2).replaceAll(" \\(.*?\\)", "").split(", ")),
                    Pattern.compile(
                            parts.group(3).equals("*")
                                    ? ".*"
                                    : table == null ? regexOf(schema) : Pattern.quote(schema)),
                    table));
        }
    }

    boolean allow(String right, Table.Location table) {
        return allow(right, table.schema(), table.name());
    }

    /** Returns whether the user sees every table of a schema. */
    boolean coverSchema(String schema) {
        return TABLE_RIGHTS.stream().anyMatch(right -> allow(right, schema, null));
    }

    private boolean allow(String right, String schema, @Nullable String table) {
        List<Grant> applying = grants.stream()
                .filter(grant -> grant.rights.contains(right) || grant.rights.contains("ALL PRIVILEGES"))
                .filter(grant ->
                        grant.schemas.matcher(schema).matches() && (grant.table == null || grant.table.equals(table)))
                .toList();
        return !applying.isEmpty() && applying.stream().noneMatch(Grant::revoked);
    }

    private static String unquoted(String name) {
        String quote = name.substring(0, 1);
        return quote.equals("`") || quote.equals("\"")
                ? name.substring(1, name.length() - 1).replace(quote + quote, quote)
                : name;
    }

    /** A grant on a whole schema names it by a pattern, as for {@code LIKE}. */
    private static String regexOf(String pattern) {
        return Pattern.compile("\\\\?.")
                .matcher(pattern)
                .replaceAll(part -> Matcher.quoteReplacement(
                        switch (part.group()) {
                            case "%" -> ".*";
                            case "_" -> ".";
                            default ->
                                Pattern.quote(
                                        part.group().substring(part.group().length() - 1));
                        }));
    }

    private record Grant(
            boolean revoked,
            List<String> rights,
            Pattern schemas,
            @Nullable String table) {}
}
