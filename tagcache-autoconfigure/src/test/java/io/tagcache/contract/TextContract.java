package io.tagcache.contract;

import static io.tagcache.EntryOptions.tags;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tagcache.TagCache;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.cache.interceptor.SimpleKey;

/** Tags, keys and cache names are text, whatever is in them. */
interface TextContract extends Subject {

    /** Texts that mean something to Redis, Lua or SpEL, beside what a careless escape would turn them into. */
    List<String> TEXTS = List.of(
            "",
            " ",
            "a",
            "A",
            "a ",
            "a:b",
            ":",
            "a:",
            "{",
            "}",
            "{}",
            "{a}",
            "a}b",
            "a{b",
            "}{",
            "%7B",
            "%7D",
            "%3A",
            "%",
            "\\",
            "\\{",
            "*",
            "a*",
            "?",
            "[a]",
            "\0",
            "a\0b",
            "\n",
            "\r\n",
            "'",
            "\"",
            "]]",
            "#{1+1}",
            "${x}",
            "2",
            "null",
            "nil",
            "é",
            "e\u0301",
            "新闻",
            "😀",
            "\ud83d",
            "\ude00",
            "\ude00\ud83d",
            "\ufffd",
            "\uffff",
            "epoch");

    private static String shown(String text) {
        return text.chars().boxed().toList().toString();
    }

    @Test
    default void everyTextIsATagOfItsOwn() {
        TEXTS.forEach(text -> cache().put(TEXTS.indexOf(text), "value", tags(text)));

        for (int i = 0; i < TEXTS.size(); i++) {
            assertThat(cached(i)).as(shown(TEXTS.get(i))).isEqualTo("value");
            manager().evictTags(TEXTS.get(i));
            assertThat(cached(i)).as(shown(TEXTS.get(i))).isNull();
        }
    }

    @Test
    default void everyTextIsAKeyOfItsOwn() {
        TEXTS.forEach(text -> cache().put(text, text));

        for (String text : TEXTS) {
            assertThat(cached(text)).as(shown(text)).isEqualTo(text);
            cache().evict(text);
            assertThat(cached(text)).as(shown(text)).isNull();
        }
    }

    @Test
    default void everyTextIsACacheNameOfItsOwn() {
        Function<String, TagCache> named = text -> manager().getCache(cache().getName() + text);
        TEXTS.forEach(text -> named.apply(text).put("key", text));

        for (String text : TEXTS) {
            assertThat(named.apply(text).get("key", String.class))
                    .as(shown(text))
                    .isEqualTo(text);
            named.apply(text).clear();
            assertThat(named.apply(text).get("key")).as(shown(text)).isNull();
        }
    }

    @Test
    default void everyTextFencesALoadAndIsInherited() {
        for (String text : TEXTS) {
            cache().get(text, tags(text), () -> {
                manager().evictTags(text);
                return "fenced";
            });
            assertThat(cached(text)).as(shown(text)).isNull();

            otherCache().put(text, "child", tags(text));
            cache().get(text, () -> otherCache().get(text, String.class));
            assertThat(cached(text)).as(shown(text)).isEqualTo("child");
            manager().evictTags(text);
            assertThat(cached(text)).as(shown(text)).isNull();
        }
    }

    @Test
    default void cacheNameAndKeyDoNotRunTogether() {
        TagCache longer = manager().getCache(cache().getName() + ":a");
        cache().put("a:b", "mine");
        longer.put("b", "theirs");

        assertThat(cached("a:b")).isEqualTo("mine");
        assertThat(longer.get("b", String.class)).isEqualTo("theirs");
    }

    @Test
    default void unequalKeysThatPrintAlikeDoNotShareAnEntry() {
        List<Object> keys = List.of(
                1,
                "1",
                '1',
                1.0,
                "1.0",
                true,
                "true",
                List.of("a", "b"),
                List.of("a, b"),
                List.of("a,b"),
                "[a, b]",
                List.of(List.of("a"), "b"),
                new SimpleKey("a", "b"),
                new SimpleKey("a,b"),
                new SimpleKey("a", null),
                new SimpleKey("a", "null"),
                SimpleKey.EMPTY,
                SimpleKey.EMPTY.toString(),
                "");
        IntStream.range(0, keys.size()).forEach(i -> cache().put(keys.get(i), i));

        assertThat(keys.stream().map(this::cached))
                .containsExactlyElementsOf(
                        IntStream.range(0, keys.size()).boxed().toList());
    }

    @Test
    default void changingAKeyObjectLaterDoesNotMoveItsEntry() {
        List<String> key = new ArrayList<>(List.of("a"));
        cache().put(key, "value");
        cached(key);

        key.add("b");

        assertThat(cached(key)).isNull();
        assertThat(cached(List.of("a"))).isEqualTo("value");
    }

    @Test
    default void keyWithNothingButItsIdentityIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> cache().put(new Object(), "value"));
        assertThatIllegalArgumentException().isThrownBy(() -> cache().get(new Object(), () -> "value"));
    }
}
