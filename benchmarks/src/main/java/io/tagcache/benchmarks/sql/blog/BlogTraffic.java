package io.tagcache.benchmarks.sql.blog;

import io.tagcache.benchmarks.sql.Traffic;
import java.util.List;

/** The blog's visitors. The sizes are those of {@code blog.sql}. */
public final class BlogTraffic extends Traffic<Blog> {

    private static final int AUTHORS = 200;
    private static final int CATEGORIES = 12;
    private static final int TAGS = 60;
    private static final int COMMENTS = 8000;

    private int published = 1000;
    private boolean drafted;
    private int writes;

    @Override
    public Read<Blog> read() {
        int kind = random.nextInt(100);
        int page = page();
        if (kind < 35) {
            String slug = slug(popular(published));
            return new Read<>("post", List.of(slug), blog -> blog.post(slug));
        }
        if (kind < 55) {
            long id = popular(published);
            return new Read<>("comments", List.of(id, page), blog -> blog.comments(id, page));
        }
        if (kind < 60) {
            long id = popular(published);
            return new Read<>("commentCount", List.of(id), blog -> blog.commentCount(id));
        }
        if (kind < 72) {
            return new Read<>("home", List.of(page), blog -> blog.home(page));
        }
        if (kind < 82) {
            String slug = category();
            return new Read<>("category", List.of(slug, page), blog -> blog.category(slug, page));
        }
        if (kind < 87) {
            String name = tag();
            return new Read<>("tag", List.of(name, page), blog -> blog.tag(name, page));
        }
        if (kind < 95) {
            String username = username();
            return new Read<>("profile", List.of(username), blog -> blog.profile(username));
        }
        return new Read<>("sidebar", List.of(), Blog::sidebar);
    }

    @Override
    public void write(Blog blog) {
        int kind = random.nextInt(100);
        writes++;
        if (kind < 40) {
            blog.comment(slug(popular(published)), username(), "Comment " + writes);
        } else if (kind < 60) {
            blog.like(slug(popular(published)));
        } else if (kind < 72) {
            blog.logIn(username());
        } else if (kind < 84) {
            blog.edit(slug(popular(published)), "Title " + writes, "Text " + writes);
        } else if (kind < 89) {
            blog.deleteComment(any(COMMENTS));
        } else if (kind < 92) {
            blog.changeBio(username(), "Bio " + writes);
        } else if (drafted) {
            blog.publish(slug(++published));
            drafted = false;
        } else {
            blog.draft(slug(published + 1), username(), category(), List.of(tag(), tag()));
            drafted = true;
        }
    }

    private static String slug(int post) {
        return "post-" + post;
    }

    private String username() {
        return "user" + popular(AUTHORS);
    }

    private String category() {
        return "category-" + popular(CATEGORIES);
    }

    private String tag() {
        return "tag" + popular(TAGS);
    }
}
