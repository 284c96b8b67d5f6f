package io.tagcache.benchmarks.sql.blog;

import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;

interface Authors extends JpaRepository<Author, Long> {

    Optional<Author> findByUsername(String username);
}
