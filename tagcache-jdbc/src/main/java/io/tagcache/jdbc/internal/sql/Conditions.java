package io.tagcache.jdbc.internal.sql;

import static io.tagcache.jdbc.internal.sql.Tokens.nameOf;

import io.tagcache.jdbc.internal.sql.ParsedSql.Operand;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.JdbcParameter;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import org.jspecify.annotations.Nullable;

/** Finds the parts of a WHERE clause that every row must meet, and that limit a column to given values. */
final class Conditions {

    /** Casts that keep a key as it is, or fail. jOOQ writes them. */
    private static final Pattern HARMLESS_CAST = Pattern.compile("(?i)int|integer|bigint|uuid");

    private final List<FromItem> from;
    private final Tokens tokens;
    private final Map<String, Map<String, List<Operand>>> found = new HashMap<>();

    Conditions(List<FromItem> from, Tokens tokens) {
        this.from = from;
        this.tokens = tokens;
    }

    /** Returns the values by table and column. */
    Map<String, Map<String, List<Operand>>> in(@Nullable Expression condition) {
        if (condition instanceof AndExpression and) {
            in(and.getLeftExpression());
            in(and.getRightExpression());
        } else if (condition instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
            in(list.get(0));
        } else if (condition instanceof EqualsTo equals && equals.getOldOracleJoinSyntax() == 0) {
            limit(equals.getLeftExpression(), List.of(equals.getRightExpression()));
            limit(equals.getRightExpression(), List.of(equals.getLeftExpression()));
        } else if (condition instanceof InExpression in
                && !in.isNot()
                && in.getRightExpression() instanceof ParenthesedExpressionList<?> values) {
            limit(in.getLeftExpression(), values);
        }
        return found;
    }

    private void limit(Expression subject, List<? extends Expression> values) {
        if (!(subject instanceof Column column)
                || tokens.isAmongAlternatives(column.getASTNode().jjtGetFirstToken())) {
            return;
        }
        String table = tableOf(column);
        List<Operand> operands = new ArrayList<>();
        for (Expression value : values) {
            Operand operand = operandOf(value);
            if (operand == null) {
                return;
            }
            operands.add(operand);
        }
        if (table != null && !operands.isEmpty()) {
            found.computeIfAbsent(table, name -> new HashMap<>()).putIfAbsent(nameOf(column.getColumnName()), operands);
        }
    }

    private @Nullable String tableOf(Column column) {
        String qualifier = column.getTableName();
        List<FromItem> meant = from.stream()
                .filter(item -> qualifier == null || nameOf(qualifier).equals(visibleName(item)))
                .toList();
        return meant.size() == 1 && meant.get(0) instanceof Table table && keepsItsColumns(table)
                ? nameOf(table.getName())
                : null;
    }

    private static String visibleName(FromItem item) {
        if (item.getAlias() != null) {
            return nameOf(item.getAlias().getName());
        }
        return item instanceof Table table ? nameOf(table.getName()) : "";
    }

    private static boolean keepsItsColumns(Table table) {
        return table.getPivot() == null
                && table.getUnPivot() == null
                && (table.getAlias() == null || table.getAlias().getAliasColumns() == null);
    }

    private @Nullable Operand operandOf(Expression value) {
        if (value instanceof JdbcParameter parameter && !parameter.isUseFixedIndex()) {
            int index = tokens.parameterAt(parameter.getASTNode().jjtGetFirstToken());
            return index == parameter.getIndex() ? new Operand(index, null) : null;
        } else if (value instanceof LongValue number) {
            return new Operand(0, number.getBigIntegerValue());
        } else if (value instanceof StringValue text && text.getPrefix() == null) {
            return new Operand(0, text.getValue());
        } else if (value instanceof CastExpression cast
                && HARMLESS_CAST.matcher(String.valueOf(cast.getColDataType())).matches()) {
            return operandOf(cast.getLeftExpression());
        }
        return null;
    }
}
