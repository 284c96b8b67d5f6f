package io.tagcache.benchmarks.sql.blog;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.time.LocalDateTime;

@Entity
@SuppressWarnings("NullAway.Init")
public class Author {

    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    String username;
    String displayName;
    String bio;
    LocalDateTime lastLoginAt;

    public String getDisplayName() {
        return displayName;
    }
}
