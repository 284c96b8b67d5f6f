package io.tagcache.manual.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.annotation.EvictTags;
import io.tagcache.testing.Node;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.Repository;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** The examples of docs/how-to/jpa.md, as they stand there. */
class JpaRecipesTest {

    private static Node node;
    private static Library library;
    private static Genres genres;
    private static Authors authors;
    private static Books books;

    private final Author author = new Author();
    private final Book book = new Book();
    private final Genre genre = new Genre();

    @Entity(name = "Author")
    public static class Author {
        @Id
        @GeneratedValue
        Long id;

        String name = "old";

        @OneToMany(mappedBy = "author", cascade = CascadeType.ALL)
        List<Book> books = new ArrayList<>();

        String getName() {
            return name;
        }

        void setName(String name) {
            this.name = name;
        }

        List<String> titles() {
            return books.stream().map(book -> book.title).toList();
        }
    }

    @Entity(name = "Book")
    public static class Book {
        @Id
        @GeneratedValue
        Long id;

        String title = "old";

        @ManyToOne
        Author author;

        void setTitle(String title) {
            this.title = title;
        }

        Library.BookView view() {
            return new Library.BookView(id, author.id, title);
        }
    }

    @Entity(name = "Genre")
    public static class Genre {
        @Id
        @GeneratedValue
        public Long id;

        String name = "old";

        void setName(String name) {
            this.name = name;
        }
    }

    interface Authors extends JpaRepository<Author, Long> {}

    interface Books extends JpaRepository<Book, Long> {}

    interface Genres extends Repository<Genre, Long> {

        @CacheTagged("genre:#{#id}")
        Optional<Genre> findById(Long id);

        @EvictTags("genre:#{#genre.id}")
        Genre save(Genre genre);

        @EvictTags("genre:#{#id}")
        void deleteById(Long id);
    }

    static class Library {

        record AuthorView(long id, String name, List<String> titles) {}

        @CacheTagged("author:#{#id}")
        @Transactional(readOnly = true)
        public Optional<AuthorView> author(long id) {
            return authors.findById(id).map(author -> new AuthorView(id, author.getName(), author.titles()));
        }

        @EvictTags("author:#{#id}")
        @Transactional
        public void rename(long id, String name) {
            authors.findById(id).orElseThrow().setName(name);
        }

        record BookView(long id, long authorId, String title) {}

        @CacheTagged({"book:#{#id}", "author:#{#result.authorId}"})
        @Transactional(readOnly = true)
        public Optional<BookView> book(long id) {
            return books.findById(id).map(Book::view);
        }

        @EvictTags("author:#{#result.authorId}")
        @Transactional
        public BookView retitle(long id, String title) {
            Book book = books.findById(id).orElseThrow();
            book.setTitle(title);
            return book.view();
        }

        @EvictTags("author:#{#id}")
        @Transactional
        public void deleteAuthor(long id) {
            authors.deleteById(id);
        }

        @Transactional
        public void renameGenre(long id, String name) {
            Genre genre = genres.findById(id).orElseThrow();
            genre.setName(name);
            genres.save(genre);
        }
    }

    @EnableJpaRepositories(basePackageClasses = JpaRecipesTest.class, considerNestedRepositories = true)
    static class Repositories {}

    @BeforeAll
    static void start() {
        node = Node.local().jpa().beans(Repositories.class, Library.class).start();
        library = node.bean(Library.class);
        genres = node.bean(Genres.class);
        authors = node.bean(Authors.class);
        books = node.bean(Books.class);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @BeforeEach
    void fillTheCache() {
        book.author = author;
        author.books.add(book);
        authors.save(author);
        genres.save(genre);
        assertThat(shown()).containsOnly("old");
    }

    @Test
    void allReadsAreCached() {
        node.bean(JdbcTemplate.class)
                .batchUpdate(
                        "update author set name = 'unseen'",
                        "update book set title = 'unseen'",
                        "update genre set name = 'unseen'");
        assertThat(shown()).containsOnly("old");
    }

    @Test
    void eachWriteReachesAllThatShowsIt() {
        library.rename(author.id, "name");
        assertThat(shown()).containsExactly("name", "old", "old", "old");
        library.retitle(book.id, "title");
        assertThat(shown()).containsExactly("name", "title", "title", "old");
        library.renameGenre(genre.id, "genre");
        assertThat(shown()).containsExactly("name", "title", "title", "genre");
    }

    @Test
    void aDeleteReachesWhatItCascadesTo() {
        library.deleteAuthor(author.id);
        genres.deleteById(genre.id);
        assertThat(List.of(library.author(author.id), library.book(book.id), genres.findById(genre.id)))
                .allMatch(Optional::isEmpty);
    }

    @Test
    void dirtyCheckingAloneEvictsNothing() {
        node.bean(TransactionTemplate.class)
                .executeWithoutResult(
                        status -> genres.findById(genre.id).orElseThrow().setName("unseen"));
        assertThat(node.bean(JdbcTemplate.class)
                        .queryForObject("select name from genre where id = ?", String.class, genre.id))
                .isEqualTo("unseen");
        assertThat(shown()).containsOnly("old");
    }

    private List<String> shown() {
        Library.AuthorView view = library.author(author.id).orElseThrow();
        return List.of(
                view.name(),
                view.titles().get(0),
                library.book(book.id).orElseThrow().title(),
                genres.findById(genre.id).orElseThrow().name);
    }
}
