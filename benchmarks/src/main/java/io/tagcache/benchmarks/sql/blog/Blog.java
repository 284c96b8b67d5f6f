package io.tagcache.benchmarks.sql.blog;

import io.tagcache.annotation.CacheTagged;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service("blog")
@Transactional(readOnly = true)
public class Blog {

    private static final int PAGE_SIZE = 10;

    private final Posts posts;
    private final Comments comments;
    private final Authors authors;
    private final Categories categories;
    private final Tags tags;

    Blog(Posts posts, Comments comments, Authors authors, Categories categories, Tags tags) {
        this.posts = posts;
        this.comments = comments;
        this.authors = authors;
        this.categories = categories;
        this.tags = tags;
    }

    @CacheTagged
    public PostView post(String slug) {
        Post post = posts.findWithDetailsBySlug(slug).orElseThrow();
        List<String> names = post.tags.stream().map(tag -> tag.name).sorted().toList();
        return new PostView(Teaser.of(post), post.body, names, post.likes, post.updatedAt);
    }

    @CacheTagged
    public Listing<CommentView> comments(long postId, int page) {
        return Listing.of(comments.findByPostId(postId, newestFirst(page, "createdAt"))
                .map(comment ->
                        new CommentView(comment.id, comment.author.getDisplayName(), comment.body, comment.createdAt)));
    }

    @CacheTagged
    public long commentCount(long postId) {
        return comments.countByPostId(postId);
    }

    @CacheTagged
    public Listing<Teaser> home(int page) {
        return Listing.of(posts.findByStatus(Post.Status.PUBLISHED, newestFirst(page, "publishedAt"))
                .map(Teaser::of));
    }

    @CacheTagged
    public Listing<Teaser> category(String slug, int page) {
        Category category = categories.findBySlug(slug).orElseThrow();
        return Listing.of(
                posts.findByCategoryAndStatus(category, Post.Status.PUBLISHED, newestFirst(page, "publishedAt"))
                        .map(Teaser::of));
    }

    /** It has no entity graph, so each teaser's author and category are loaded lazily. */
    @CacheTagged
    public Listing<Teaser> tag(String name, int page) {
        return Listing.of(posts.findByTag(name, Post.Status.PUBLISHED, newestFirst(page, "publishedAt"))
                .map(Teaser::of));
    }

    @CacheTagged
    public Profile profile(String username) {
        Author author = authors.findByUsername(username).orElseThrow();
        return new Profile(author.displayName, author.bio, posts.countByAuthorAndStatus(author, Post.Status.PUBLISHED));
    }

    @CacheTagged
    public List<CategoryCount> sidebar() {
        return posts.countByCategory(Post.Status.PUBLISHED);
    }

    @Transactional
    public void comment(String slug, String username, String body) {
        Comment comment = new Comment();
        comment.post = posts.findBySlug(slug).orElseThrow();
        comment.author = authors.findByUsername(username).orElseThrow();
        comment.body = body;
        comment.createdAt = now();
        comments.save(comment);
    }

    @Transactional
    public void deleteComment(long id) {
        comments.deleteById(id);
    }

    @Transactional
    public void like(String slug) {
        posts.like(slug);
    }

    @Transactional
    public void edit(String slug, String title, String body) {
        Post post = posts.findBySlug(slug).orElseThrow();
        post.title = title;
        post.body = body;
    }

    @Transactional
    public void draft(String slug, String username, String category, List<String> tagNames) {
        Post post = new Post();
        post.slug = slug;
        post.title = "About " + slug;
        post.summary = "A few words about " + slug;
        post.body = "Many words about " + slug;
        post.status = Post.Status.DRAFT;
        post.author = authors.findByUsername(username).orElseThrow();
        post.category = categories.findBySlug(category).orElseThrow();
        post.tags.addAll(tags.findByNameIn(tagNames));
        posts.save(post);
    }

    @Transactional
    public void publish(String slug) {
        Post post = posts.findBySlug(slug).orElseThrow();
        post.status = Post.Status.PUBLISHED;
        post.publishedAt = now();
    }

    @Transactional
    public void logIn(String username) {
        authors.findByUsername(username).orElseThrow().lastLoginAt = now();
    }

    @Transactional
    public void changeBio(String username, String bio) {
        authors.findByUsername(username).orElseThrow().bio = bio;
    }

    private static Pageable newestFirst(int page, String time) {
        return PageRequest.of(page, PAGE_SIZE, Sort.by(time, "id").descending());
    }

    private static LocalDateTime now() {
        return LocalDateTime.now(ZoneOffset.UTC);
    }

    public record Listing<T>(List<T> items, long total) {

        static <T> Listing<T> of(Page<T> page) {
            return new Listing<>(List.copyOf(page.getContent()), page.getTotalElements());
        }
    }

    public record Teaser(
            String slug, String title, String summary, String author, String category, LocalDateTime publishedAt) {

        static Teaser of(Post post) {
            return new Teaser(
                    post.slug,
                    post.title,
                    post.summary,
                    post.author.getDisplayName(),
                    post.category.getName(),
                    post.publishedAt);
        }
    }

    public record PostView(Teaser teaser, String body, List<String> tags, int likes, LocalDateTime updatedAt) {}

    public record CommentView(long id, String author, String body, LocalDateTime createdAt) {}

    public record Profile(String displayName, String bio, long posts) {}

    public record CategoryCount(String slug, String name, long posts) {}
}
