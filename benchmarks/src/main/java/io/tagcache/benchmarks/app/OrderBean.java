package io.tagcache.benchmarks.app;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A mutable bean that holds a list of mutable beans. */
public final class OrderBean {

    public long id;
    public String customer;
    public Instant placed;
    public List<Line> lines;

    OrderBean(Article article, List<Line> lines) {
        this.id = article.id();
        this.customer = "Customer " + article.group();
        this.placed = Instant.ofEpochSecond(1_700_000_000 + article.id());
        this.lines = lines;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof OrderBean that
                && id == that.id
                && customer.equals(that.customer)
                && placed.equals(that.placed)
                && lines.equals(that.lines);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, customer, placed, lines);
    }

    /** One line of an order. */
    public static final class Line {

        public long product;
        public String description;
        public int quantity;
        public BigDecimal price;

        Line(Article article, int index) {
            this.product = article.id() * 8 + index;
            this.description =
                    article.paragraphs().get(index % article.paragraphs().size());
            this.quantity = 1 + index;
            this.price = BigDecimal.valueOf(499 + product, 2);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Line that
                    && product == that.product
                    && description.equals(that.description)
                    && quantity == that.quantity
                    && price.compareTo(that.price) == 0;
        }

        @Override
        public int hashCode() {
            return Objects.hash(product, description, quantity);
        }
    }
}
