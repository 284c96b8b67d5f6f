package io.tagcache.benchmarks.app;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An {@link Article} that a caller could change. */
public final class ArticleBean {

    public long id;
    public long group;
    public String title = "";
    public List<String> paragraphs = new ArrayList<>();

    static ArticleBean of(Article article) {
        ArticleBean bean = new ArticleBean();
        bean.id = article.id();
        bean.group = article.group();
        bean.title = article.title();
        bean.paragraphs.addAll(article.paragraphs());
        return bean;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ArticleBean that
                && id == that.id
                && group == that.group
                && title.equals(that.title)
                && paragraphs.equals(that.paragraphs);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, group, title, paragraphs);
    }
}
