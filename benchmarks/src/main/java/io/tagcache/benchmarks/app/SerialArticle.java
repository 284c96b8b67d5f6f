package io.tagcache.benchmarks.app;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An article that writes and reads its own serial form. */
public final class SerialArticle implements Serializable {

    private static final long serialVersionUID = 1;

    private long id;
    private String title;
    private transient String text;

    SerialArticle(Article article) {
        this.id = article.id();
        this.title = article.title();
        this.text = String.join("\n", article.paragraphs());
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        out.defaultWriteObject();
        out.writeObject(text);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        text = (String) in.readObject();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SerialArticle that
                && id == that.id
                && title.equals(that.title)
                && text.equals(that.text);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, title, text);
    }
}
