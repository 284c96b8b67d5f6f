package io.tagcache.internal.actuate;

import io.tagcache.internal.codec.key.Keys;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.TagIds;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An entry as people name it: by its cache, and by its key as the endpoint shows it or as they would type it. */
public record EntryName(String cache, String key) {

    private static final int MOST_GUESSED_ARGUMENTS = 4;
    private static final Pattern SHORTENED = Pattern.compile("(.*)(%~[\\w-]{43})", Pattern.DOTALL);
    private static final Pattern METHOD = Pattern.compile("^\\('[^']+\\)'");
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

    static EntryName of(String keyId) {
        int colon = keyId.indexOf(':');
        return new EntryName(TagIds.unescape(keyId.substring(1, colon)), TagIds.unescape(keyId.substring(colon + 1)));
    }

    /** Returns the id of the entry that the endpoint shows under this name. */
    String id() {
        Matcher shortened = SHORTENED.matcher(key);
        return shortened.matches() ? idOf(shortened.group(1)) + shortened.group(2) : idOf(key);
    }

    /**
     * Returns the ids that it may stand for as people type keys: arguments only, with no quotes or types.
     *
     * @param examples keys of the same cache, which tell what methods share it
     */
    List<String> otherReadings(List<String> examples) {
        Set<String> texts = new LinkedHashSet<>();
        readings(key).forEach(texts::add);
        readings(key.strip()).forEach(texts::add);
        String[] arguments = key.isBlank() ? new String[0] : key.strip().split("\\s*,\\s*", -1);
        List<String> lists = arguments.length > MOST_GUESSED_ARGUMENTS
                ? readings(key).toList()
                : combinations(List.of(arguments)).toList();
        List<String> methods = examples.stream()
                .flatMap(example -> METHOD.matcher(example).results())
                .map(MatchResult::group)
                .distinct()
                .toList();
        for (String list : lists) {
            texts.add("<" + list + ">");
            texts.add("(" + list + ")");
            texts.add("[" + list + "]");
            methods.forEach(method -> texts.add(method + (list.isEmpty() ? "" : ",") + list + ")"));
        }
        return texts.stream().map(this::idOf).toList();
    }

    private static Stream<String> combinations(List<String> arguments) {
        if (arguments.size() < 2) {
            return arguments.isEmpty() ? Stream.of("") : readings(arguments.get(0));
        }
        return readings(arguments.get(0))
                .flatMap(first ->
                        combinations(arguments.subList(1, arguments.size())).map(rest -> first + "," + rest));
    }

    private static Stream<String> readings(String typed) {
        String written = DATE.matcher(typed).matches() ? "LocalDate'" + typed + "'" : typed;
        return Stream.concat(Stream.of(written), Keys.aliases(typed).stream().map(Keys::text))
                .distinct();
    }

    private String idOf(String keyText) {
        return new EntryKey.Space(cache).idOf(keyText);
    }
}
