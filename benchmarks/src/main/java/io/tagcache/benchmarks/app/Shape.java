package io.tagcache.benchmarks.app;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;

/** The kind of value that {@link Call#SHAPED} reads. A caller could change any of them. */
public enum Shape {
    /** A bean that holds a list of eight beans. */
    BEANS,
    /** A sorted {@code Page} of twenty entities. */
    PAGE,
    /** A list of 1,000 maps of five columns, as {@code JdbcTemplate.queryForList} gives. */
    MAPS,
    /** An object with {@code writeObject} and {@code readObject}. */
    SERIAL;

    Object of(Article article) {
        return switch (this) {
            case BEANS -> new OrderBean(article, list(8, i -> new OrderBean.Line(article, i)));
            case PAGE ->
                new PageImpl<>(
                        list(20, i -> new ArticleEntity(article, i)), PageRequest.of(0, 20, Sort.by("title")), 200);
            case MAPS -> list(1000, i -> row(article, i));
            case SERIAL -> new SerialArticle(article);
        };
    }

    private static <T> List<T> list(int size, IntFunction<T> element) {
        return IntStream.range(0, size).mapToObj(element).collect(Collectors.toCollection(ArrayList::new));
    }

    private static Map<String, Object> row(Article article, int index) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("id", article.id() * 1000 + index);
        row.put("group", article.group());
        row.put("title", article.title() + "." + index);
        row.put("score", index / 7.0);
        row.put("published", index % 2 == 0);
        return row;
    }
}
