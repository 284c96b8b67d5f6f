package io.tagcache.jdbc.internal.parse;

import org.jspecify.annotations.Nullable;

/**
 * One token of a statement.
 *
 * @param kind what it is
 * @param text a symbol, or a word or name as it is spelled, without quotes; {@code ?} for a value
 * @param start where it begins in the statement
 * @param end where it ends
 * @param parameters the number of JDBC parameters before it
 * @param value what a value stands for
 */
record Token(
        Node.Kind kind,
        String text,
        int start,
        int end,
        int parameters,
        @Nullable Object value) {

    boolean isSymbol(String symbol) {
        return kind == Node.Kind.SYMBOL && text.equals(symbol);
    }

    boolean isWord(String word) {
        return kind == Node.Kind.WORD && text.equalsIgnoreCase(word);
    }

    boolean hasShapeOf(Token other) {
        return kind == other.kind && text.equals(other.text);
    }
}
