package io.tagcache.benchmarks.sql.blog;

import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;

interface Categories extends JpaRepository<Category, Long> {

    Optional<Category> findBySlug(String slug);
}
