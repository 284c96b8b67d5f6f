package io.tagcache.benchmarks.app;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Stands in for the database that all nodes share. It answers at once, and counts its loads. */
public final class Source {

    private static final int GROUPS = 100;
    private static final int TOPICS = 5000;
    private static final int PARAGRAPH_LENGTH = 100;

    private final LongAdder loads = new LongAdder();
    private final Scenario scenario;
    private final List<List<String>> texts;
    private final List<String> topics;

    public Source(Scenario scenario) {
        this.scenario = scenario;
        Random random = new Random(1);
        List<String> words = Stream.generate(() -> word(random)).limit(TOPICS).toList();
        this.texts = Stream.generate(() -> List.copyOf(Stream.generate(() -> paragraph(words, random))
                        .limit(scenario.bytes() / PARAGRAPH_LENGTH)
                        .toList()))
                .limit(8)
                .toList();
        this.topics = Stream.iterate(0, i -> i + 1)
                .limit(TOPICS + (long) scenario.tags())
                .map(i -> "topic:" + i)
                .toList();
    }

    /** Returns the number of values loaded so far. */
    public long loads() {
        return loads.sum();
    }

    /** Returns the tag that all share, the group's, the item's, and topics up to the scenario's number of tags. */
    public List<String> tags(long id) {
        List<String> tags = new ArrayList<>(List.of("articles", "group:" + id % GROUPS, "article:" + id));
        int first = (int) (id * 31 % TOPICS);
        tags.addAll(topics.subList(first, first + scenario.tags() - tags.size()));
        return tags;
    }

    Shape shape() {
        return scenario.shape();
    }

    Article load(long id) {
        loads.increment();
        return peek(id);
    }

    Map<Long, Article> load(Collection<Long> ids) {
        Map<Long, Article> articles = new LinkedHashMap<>();
        ids.forEach(id -> articles.put(id, load(id)));
        return articles;
    }

    Article peek(long id) {
        return new Article(id, id % GROUPS, "Article " + id, texts.get((int) (id % texts.size())));
    }

    private static String word(Random random) {
        return random.ints(2 + random.nextInt(8), 'a', 'z' + 1)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    private static String paragraph(List<String> words, Random random) {
        StringBuilder text = new StringBuilder();
        while (text.length() < PARAGRAPH_LENGTH) {
            text.append(words.get(random.nextInt(words.size()))).append(' ');
        }
        return text.substring(0, PARAGRAPH_LENGTH);
    }
}
