package io.tagcache.benchmarks.app;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.LocalDate;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An entity with no associations. No database is behind it. */
@Entity
public class ArticleEntity {

    @Id
    private long id;

    private String title;
    private String summary;
    private LocalDate published;

    ArticleEntity(Article article, int index) {
        this.id = article.id() * 20 + index;
        this.title = article.title() + "." + index;
        this.summary = article.paragraphs().get(index % article.paragraphs().size());
        this.published = LocalDate.ofEpochDay(19_000L + index);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof ArticleEntity that
                && id == that.id
                && title.equals(that.title)
                && summary.equals(that.summary)
                && published.equals(that.published);
    }

    @Override
    public final int hashCode() {
        return Objects.hash(id, title, summary, published);
    }
}
