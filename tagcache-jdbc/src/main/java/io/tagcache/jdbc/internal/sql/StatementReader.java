package io.tagcache.jdbc.internal.sql;

import static io.tagcache.jdbc.internal.sql.Tokens.nameOf;

import io.tagcache.jdbc.internal.sql.ParsedSql.Control;
import io.tagcache.jdbc.internal.sql.ParsedSql.Kind;
import io.tagcache.jdbc.internal.sql.ParsedSql.Operand;
import io.tagcache.jdbc.internal.sql.ParsedSql.RowCount;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParserTreeConstants;
import net.sf.jsqlparser.parser.Node;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.delete.Delete;
import net.sf.jsqlparser.statement.insert.ConflictActionType;
import net.sf.jsqlparser.statement.insert.Insert;
import net.sf.jsqlparser.statement.merge.Merge;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.WithItem;
import net.sf.jsqlparser.statement.update.Update;
import net.sf.jsqlparser.statement.upsert.Upsert;
import org.jspecify.annotations.Nullable;
import org.springframework.util.CollectionUtils;

/** Turns the parser's tree of one statement into a {@link ParsedSql}. */
final class StatementReader {

    private final Tokens tokens;
    private final int writes;
    /** A name for each time that a table is mentioned. */
    private final List<String> mentions = new ArrayList<>();

    private final Set<String> localNames = new HashSet<>(Set.of("dual"));
    private final Set<String> assigned = new HashSet<>();
    private final Map<String, Map<String, List<Operand>>> conditions = new HashMap<>();
    private RowCount rowCount = RowCount.SHOWS_NOTHING;

    StatementReader(Node root, Tokens tokens) {
        this.tokens = tokens;
        this.writes = tokens.writes();
        findNames(root);
    }

    /** Walks the syntax tree, which has every table's name. The library's visitors pass over some clauses. */
    private void findNames(Node node) {
        Object value = node.jjtGetValue();
        if (value instanceof Table table && node.getId() == CCJSqlParserTreeConstants.JJTTABLENAME) {
            // These two refer to a table that is named elsewhere: t.*, and FOR UPDATE OF t.
            if (!tokens.after(node.jjtGetLastToken()).equals(".")
                    && !tokens.before(node.jjtGetFirstToken()).equals("of")) {
                mentions.add(nameOf(table.getName()));
            }
        } else if (value instanceof Select select) {
            declare(select.getWithItemsList());
        }
        if (value instanceof FromItem item && item.getAlias() != null && writes > 0) {
            // MySQL's DELETE and UPDATE can name their targets by alias.
            localNames.add(nameOf(item.getAlias().getName()));
        }
        for (int i = 0; i < node.jjtGetNumChildren(); i++) {
            findNames(node.jjtGetChild(i));
        }
    }

    private void declare(@Nullable List<WithItem<?>> items) {
        if (items != null) {
            items.forEach(item -> localNames.add(nameOf(item.getAliasName())));
        }
    }

    /** Returns null for a statement that is not understood. */
    @Nullable
    ParsedSql read(Statement statement) {
        if (statement instanceof Select select) {
            declare(select.getWithItemsList());
            return writes > 0 ? result(Kind.OTHER_WRITE, null) : query(select);
        } else if (statement instanceof Insert insert) {
            declare(insert.getWithItemsList());
            return write(onlyAdds(insert), Kind.INSERT, insert.getTable(), null);
        } else if (statement instanceof Update update) {
            declare(update.getWithItemsList());
            update.getUpdateSets()
                    .forEach(set -> set.getColumns().forEach(column -> assigned.add(nameOf(column.getColumnName()))));
            boolean oneTable = update.getFromItem() == null && CollectionUtils.isEmpty(update.getStartJoins());
            return write(oneTable, Kind.UPDATE, update.getTable(), update.getWhere());
        } else if (statement instanceof Delete delete) {
            declare(delete.getWithItemsList());
            return write(hasOneTable(delete), Kind.DELETE, delete.getTable(), delete.getWhere());
        }
        return statement instanceof Merge || statement instanceof Upsert ? result(Kind.OTHER_WRITE, null) : null;
    }

    private @Nullable ParsedSql query(Select select) {
        if (tokens.contain("into")) {
            return null;
        } else if (select instanceof PlainSelect plain
                && plain.getFromItem() != null
                && plain.getOracleHierarchical() == null) {
            List<FromItem> from = new ArrayList<>(List.of(plain.getFromItem()));
            if (plain.getJoins() != null) {
                plain.getJoins().forEach(join -> from.add(join.getFromItem()));
            }
            conditions.putAll(new Conditions(from, tokens).in(plain.getWhere()));
            conditions.keySet().removeIf(table -> Collections.frequency(mentions, table) > 1);
            if (!tokens.mayAggregate()) {
                rowCount = from.size() == 1 ? RowCount.SHOWS_EACH : RowCount.SHOWS_ONE;
            }
        }
        return result(Kind.QUERY, null);
    }

    private static boolean onlyAdds(Insert insert) {
        return !insert.isOverwrite()
                && !insert.isOracleMultiInsert()
                && insert.getDuplicateAction() == null
                && (insert.getConflictAction() == null
                        || insert.getConflictAction().getConflictActionType() == ConflictActionType.DO_NOTHING);
    }

    private static boolean hasOneTable(Delete delete) {
        return CollectionUtils.isEmpty(delete.getJoins()) && CollectionUtils.isEmpty(delete.getUsingFromItemList());
    }

    private ParsedSql write(boolean simple, Kind kind, Table target, @Nullable Expression where) {
        if (!simple || writes != 1) {
            return result(Kind.OTHER_WRITE, null);
        }
        conditions.putAll(new Conditions(List.of(target), tokens).in(where));
        return result(kind, nameOf(target.getName()));
    }

    private ParsedSql result(Kind kind, @Nullable String target) {
        return new ParsedSql(
                kind,
                Control.NONE,
                new LinkedHashSet<>(mentions),
                localNames,
                tokens.calls(),
                target,
                assigned,
                conditions,
                rowCount,
                null);
    }
}
