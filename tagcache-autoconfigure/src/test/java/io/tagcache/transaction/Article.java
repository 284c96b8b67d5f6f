package io.tagcache.transaction;

import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import java.util.ArrayList;
import java.util.List;

@Entity
public class Article {

    @Id
    public Long id;

    String title;

    @ManyToOne(fetch = FetchType.LAZY)
    Article follows;

    @ElementCollection
    @CollectionTable(name = "keyword", joinColumns = @JoinColumn(name = "article_id"))
    @Column(name = "word")
    List<String> keywords = new ArrayList<>();
}
