package io.tagcache.jdbc.internal.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads a {@code FROM} clause. Every node of it must be known, since an unknown one might name a table. */
final class SourceParser {

    private static final Set<String> JOIN_WORDS = Nodes.words("join inner cross left right full natural straight_join");
    private static final Set<String> NO_ALIASES =
            Nodes.words("on using use force ignore partition tablesample with set table select values for outer");

    private final Cursor cursor;

    private SourceParser(List<Node> nodes) {
        this.cursor = new Cursor(nodes);
    }

    static List<Select.Source> parse(List<Node> nodes) {
        SourceParser parser = new SourceParser(nodes);
        List<Select.Source> sources = new ArrayList<>(List.of(parser.source(new Select.Source())));
        while (!parser.cursor.atEnd()) {
            sources.add(parser.joined());
        }
        return sources;
    }

    private Select.Source joined() {
        Select.Source source = new Select.Source();
        if (cursor.take(",")) {
            source.afterComma = true;
            return source(source);
        }
        source.natural = cursor.take("natural");
        if (cursor.take("left")) {
            source.join = Select.Join.LEFT;
        } else if (cursor.take("right") || cursor.take("full")) {
            source.join = Select.Join.OTHER;
        } else if (!cursor.take("inner")) {
            cursor.take("cross");
        }
        cursor.take("outer");
        Cursor.require(cursor.take("join") || cursor.take("straight_join"));
        source(source);
        if (cursor.take("on")) {
            source.on = cursor.until(SourceParser::endsCondition);
        } else if (cursor.take("using")) {
            source.using = cursor.parentheses().stream()
                    .filter(Node::isName)
                    .map(Node::name)
                    .toList();
        } else {
            // In "a left join b join c on x on y", the joins nest without parentheses.
            Cursor.require(source.natural || source.join == Select.Join.INNER);
        }
        return source;
    }

    private static boolean endsCondition(Cursor at) {
        boolean function =
                (at.peek().is("left") || at.peek().is("right")) && at.peek(1).isParentheses();
        return at.peek().is(",")
                || at.peek().is("on")
                || at.peek().is("using")
                || (at.peek().isAny(JOIN_WORDS) && !function);
    }

    private Select.Source source(Select.Source source) {
        cursor.take("lateral");
        if (cursor.peek().isParentheses()) {
            List<Node> inside = Nodes.bare(List.of(cursor.next()));
            if (inside.size() == 1 && inside.get(0).isParentheses()) {
                source.query = inside.get(0).children();
            } else {
                source.nested = parse(inside);
            }
        } else {
            if (cursor.peek(1).isName() && !cursor.peek(1).isAny(NO_ALIASES)) {
                source.altered = cursor.take("only");
            }
            Cursor.require(!cursor.peek().isAny(NO_ALIASES) && !cursor.peek().is("only"));
            List<Node> name = cursor.dottedName();
            if (cursor.peek().isParentheses()) {
                source.function = List.of(name.get(name.size() - 1), cursor.next());
                source.alias = name.get(name.size() - 1);
                cursor.take("with", "ordinality");
            } else {
                source.table = name;
            }
        }
        if (cursor.take("partition")) {
            cursor.parentheses();
            source.altered = true;
        }
        alias(source);
        while (cursor.take("use") || cursor.take("force") || cursor.take("ignore")) {
            Cursor.require(cursor.take("index") || cursor.take("key"));
            cursor.parentheses();
        }
        return source;
    }

    private void alias(Select.Source source) {
        Node next = cursor.peek();
        if (cursor.take("as") || (next.isName() && !next.isAny(JOIN_WORDS) && !next.isAny(NO_ALIASES))) {
            source.alias = cursor.name();
            Cursor.require(source.nested.isEmpty());
            if (cursor.peek().isParentheses()) {
                Cursor.require(!Nodes.anywhere(cursor.next().children(), node -> node.is("select")));
                source.altered = true;
            }
        }
    }
}
