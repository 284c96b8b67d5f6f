package io.tagcache.internal.actuate;

import io.tagcache.internal.store.History;
import io.tagcache.internal.store.TagIds;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A record of the log, as the endpoint shows it. Writing a value evicts its key too.
 *
 * @param at when it was logged, in ISO-8601
 * @param tags the users' tags that it evicted
 * @param keys the keys that it evicted, each in all the types that are printed alike
 * @param caches the caches that it cleared
 * @param all whether it emptied every cache
 * @param notShown how many more tags, keys and caches it evicted
 */
public record ShownEviction(
        String at, List<String> tags, List<EntryName> keys, List<String> caches, boolean all, int notShown) {

    private static final int MOST_SHOWN = 100;

    static ShownEviction of(History.Eviction record) {
        boolean all = record.ids().contains(TagIds.EVERYTHING);
        List<String> ids = record.ids().stream().limit(MOST_SHOWN).toList();
        return new ShownEviction(
                record.at().toString(),
                show(ids, TagIds::isTag, TagIds::describe),
                show(ids, TagIds::isKey, EntryName::of),
                show(ids, id -> !all && TagIds.isCache(id), id -> TagIds.unescape(id.substring(1))),
                all,
                record.ids().size() - ids.size());
    }

    private static <T> List<T> show(List<String> ids, Predicate<String> kind, Function<String, T> form) {
        return ids.stream().filter(kind).map(form).toList();
    }
}
