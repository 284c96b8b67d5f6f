package io.tagcache.jdbc.callers.entities;

import jakarta.persistence.Access;
import jakarta.persistence.AccessType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.concurrent.atomic.AtomicLong;

/** Counts how often Hibernate looks at it. */
@Entity
@Access(AccessType.PROPERTY)
public class Article {

    static final AtomicLong LOOKS = new AtomicLong();

    private long number;
    private String title;

    @Id
    public long getNumber() {
        return number;
    }

    public void setNumber(long number) {
        this.number = number;
    }

    public String getTitle() {
        LOOKS.incrementAndGet();
        return title;
    }

    public void setTitle(String title) {
        this.title = title;
    }
}
