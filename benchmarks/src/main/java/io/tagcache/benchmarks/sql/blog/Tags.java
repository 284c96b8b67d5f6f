package io.tagcache.benchmarks.sql.blog;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

interface Tags extends JpaRepository<Tag, Long> {

    List<Tag> findByNameIn(List<String> names);
}
