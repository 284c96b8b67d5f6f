package io.tagcache.transaction;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.transaction.annotation.Transactional;

interface Articles extends JpaRepository<Article, Long> {

    @CacheTagged("article:#{#p0}")
    @Query("select a from Article a left join fetch a.keywords where a.id = ?1")
    Article whole(long id);

    @CacheTagged("article:#{#p0}")
    Article findLazyById(long id);

    @Override
    @EvictTags("article:#{#p0.id}")
    <S extends Article> S save(S article);

    @Modifying
    @Transactional
    @EvictTags("article:#{#p0}")
    @Query("update Article a set a.title = ?2 where a.id = ?1")
    void retitle(long id, String title);
}
