package io.tagcache.promise;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;

/** Annotated methods whose database access is passed in, so that a test can pause it. */
class Newsroom {

    record Story(String text, long authorId) {}

    @CacheTagged(
            tags = {"story:#{#id}", "author:#{#result.authorId}"},
            key = "#id")
    public Story story(String id, Supplier<Story> database) {
        return database.get();
    }

    @CacheTagged(key = "#id")
    public String page(String id, Supplier<String> render) {
        return render.get();
    }

    @Cacheable(cacheNames = "drafts", key = "#id")
    @CacheTagged("story:#{#id}")
    public String draft(String id, Supplier<String> database) {
        return database.get();
    }

    @Cacheable(cacheNames = "drafts", key = "#id")
    public String untaggedDraft(String id, Supplier<String> database) {
        return database.get();
    }

    @Cacheable(cacheNames = "drafts", key = "#id", sync = true)
    public String synchronizedDraft(String id, Supplier<String> database) {
        return database.get();
    }

    @CachePut(cacheNames = "drafts", key = "#id")
    public String saveDraft(String id, Supplier<String> database) {
        return database.get();
    }

    @CacheEvict(cacheNames = "drafts", key = "#id")
    public void discardDraft(String id) {}

    @EvictTags("story:#{#id}")
    public void editStory(String id) {}

    @EvictTags("author:#{#id}")
    public void renameAuthor(long id) {}
}
