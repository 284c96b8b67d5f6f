package io.tagcache.benchmarks.shop.model;

import jakarta.persistence.LockModeType;
import jakarta.persistence.QueryHint;
import java.util.List;
import java.util.Optional;
import org.hibernate.jpa.HibernateHints;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.QueryHints;
import org.springframework.data.repository.Repository;

/** The shop's queries. */
public interface Products extends Repository<Product, Long> {

    /** Joins the category. With an entity graph, Hibernate would build the SQL anew for each call. */
    Optional<Product> findById(Long id);

    @EntityGraph(attributePaths = "category")
    List<Product> findByCategoryId(int category);

    @Lock(LockModeType.PESSIMISTIC_WRITE)
    @Query("select p from Product p where p.id = :id")
    Product lock(long id);

    /** The hint has no effect unless Hibernate's query cache is on. */
    @QueryHints(@QueryHint(name = HibernateHints.HINT_CACHEABLE, value = "true"))
    @Query(value = """
            select new io.tagcache.benchmarks.shop.model.Card(p.id, p.name, p.price, p.stock > 0)
            from Product p where p.category.id = :category""", countQuery = "select count(*) from Product p where p.category.id = :category")
    Page<Card> cards(int category, Pageable page);

    @Query("select count(*) from Product p where p.category.id = :category and (p.price, p.id) < (:price, :id)")
    long countCheaper(int category, int price, long id);

    @Query("select count(*) from Product p where p.category.id = :category and (p.name, p.id) < (:name, :id)")
    long countEarlierByName(int category, String name, long id);
}
