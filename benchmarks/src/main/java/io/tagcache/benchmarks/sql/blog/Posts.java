package io.tagcache.benchmarks.sql.blog;

import java.util.List;
import java.util.Optional;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;

interface Posts extends JpaRepository<Post, Long> {

    @EntityGraph(attributePaths = {"author", "category", "tags"})
    Optional<Post> findWithDetailsBySlug(String slug);

    Optional<Post> findBySlug(String slug);

    @EntityGraph(attributePaths = {"author", "category"})
    Page<Post> findByStatus(Post.Status status, Pageable page);

    @EntityGraph(attributePaths = {"author", "category"})
    Page<Post> findByCategoryAndStatus(Category category, Post.Status status, Pageable page);

    @Query("select p from Post p join p.tags t where t.name = :name and p.status = :status")
    Page<Post> findByTag(String name, Post.Status status, Pageable page);

    long countByAuthorAndStatus(Author author, Post.Status status);

    @Query("""
            select new io.tagcache.benchmarks.sql.blog.Blog$CategoryCount(c.slug, c.name, count(p))
            from Post p join p.category c where p.status = :status group by c.slug, c.name order by c.name""")
    List<Blog.CategoryCount> countByCategory(Post.Status status);

    @Modifying
    @Query("update Post p set p.likes = p.likes + 1 where p.slug = :slug")
    void like(String slug);
}
