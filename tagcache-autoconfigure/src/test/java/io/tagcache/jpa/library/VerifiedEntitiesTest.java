package io.tagcache.jpa.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.tagcache.StaleValueException;
import io.tagcache.testing.Node;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.UUID;
import java.util.function.Function;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.Test;

class VerifiedEntitiesTest {

    @Test
    void whetherALazyAssociationIsLoadedIsNoDifferenceButAChangedColumnIs() {
        try (Node node = Node.local()
                .jpa()
                .beans(VerifiedEntitiesTest.class)
                .properties(
                        "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID(),
                        "spring.jpa.hibernate.ddl-auto=update")
                .properties("tagcache.verify.rate=1", "tagcache.verify.on-stale=fail")
                .start()) {
            Author author = new Author();
            Book book = new Book();
            book.author = author;
            author.books.add(book);
            inSession(node, entities -> {
                entities.persist(author);
                return author;
            });
            Function<Boolean, Author> read = withBooks -> node.cache("authors")
                    .get(
                            1,
                            () -> inSession(node, entities -> {
                                Author found = entities.find(Author.class, author.id);
                                if (withBooks) {
                                    Hibernate.initialize(found.books);
                                }
                                return found;
                            }));

            for (boolean cachedWithBooks : new boolean[] {true, false}) {
                node.cache("authors").clear();
                assertThat(read.apply(cachedWithBooks)).isNotNull();
                assertThat(read.apply(cachedWithBooks).name).isEqualTo("old");
                assertThat(Hibernate.isInitialized(read.apply(!cachedWithBooks).books))
                        .isEqualTo(cachedWithBooks);
            }
            inSession(node, entities -> entities.find(Author.class, author.id).name = "new");

            assertThatExceptionOfType(StaleValueException.class)
                    .isThrownBy(() -> read.apply(false))
                    .withMessageContaining("result.name.");
        }
    }

    private static <T> T inSession(Node node, Function<EntityManager, T> work) {
        try (EntityManager entities = node.bean(EntityManagerFactory.class).createEntityManager()) {
            entities.getTransaction().begin();
            T result = work.apply(entities);
            entities.getTransaction().commit();
            return result;
        }
    }
}
