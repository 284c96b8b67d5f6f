package io.tagcache.jdbc.callers;

import static io.tagcache.jdbc.callers.Library.isCached;
import static io.tagcache.jdbc.callers.Library.unique;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.callers.Library.Book;
import io.tagcache.testing.Background;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mybatis.spring.SqlSessionTemplate;
import org.mybatis.spring.transaction.SpringManagedTransactionFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Data that a method has with no query of its own. */
@ExtendWith(OutputCaptureExtension.class)
class UnseenReadsTest {

    private static Library library;

    private final String key = unique();

    @BeforeAll
    static void start() {
        library = new Library(node -> node);
    }

    @AfterAll
    static void stop() {
        library.close();
    }

    @Test
    void aRowThatIsAnArgumentAndOnlyPartlyInTheKeyIsNotCachedButItsCallerIs(CapturedOutput log) {
        Supplier<String> teaser = () -> library.methods.teaser(new Book(1, library.query(1)));
        assertThat(isCached(() -> library.methods.outer(key, teaser))).isTrue();

        String title = library.rename(1);

        assertThat(teaser.get()).startsWith(title);
        assertThat(library.methods.outer(key, teaser)).startsWith(title);
        assertThat(isCached(() -> library.methods.whole(new Book(1, title), () -> library.query(1) + unique())))
                .isTrue();
        assertThat(isCached(() -> library.methods.named(new Book(1, title)))).isTrue();
        assertThat(log.getAll()).containsOnlyOnce("only a part of an argument");
    }

    @Test
    void anEntryWithNoTagAtAllIsReportedOnceUnlessItHasATtl(CapturedOutput log) {
        assertThat(isCached(library.methods::untagged)).isTrue();
        library.node.manager().clearAll();
        library.methods.untagged();
        library.methods.timed(key, Library::unique);
        library.methods.outer(key, () -> library.cached(2));

        assertThat(log.getAll().lines().filter(line -> line.contains("with no tag")))
                .singleElement()
                .asString()
                .contains("WARN", "Methods.untagged");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theOldRowOfAMyBatisSessionUnderSupportsIsNotShared(boolean firstReadIsCached) {
        Mapper mapper = mapper();
        Supplier<String> cached = () -> library.methods.outer(key, () -> mapper.title(3));

        String title = supports().execute(status -> {
            String old = firstReadIsCached ? library.methods.outer(key + 1, () -> mapper.title(3)) : mapper.title(3);
            String renamed = Background.call(() -> library.rename(3)).join();
            assertThat(cached.get()).isEqualTo(old);
            return renamed;
        });

        assertThat(cached.get()).isEqualTo(title);
    }

    @Test
    void aMyBatisSessionThatACachedMethodOpenedDoesNotStopTheNextFromBeingCached() {
        Mapper mapper = mapper();
        Supplier<String> second = () -> library.methods.outer(key, () -> mapper.title(5) + unique());

        String loaded = supports().execute(status -> {
            library.methods.outer(key + 1, () -> mapper.title(4));
            return second.get();
        });

        assertThat(second.get()).isEqualTo(loaded);
    }

    private static TransactionTemplate supports() {
        TransactionTemplate template = new TransactionTemplate(library.node.bean(PlatformTransactionManager.class));
        template.setPropagationBehavior(TransactionDefinition.PROPAGATION_SUPPORTS);
        return template;
    }

    private static Mapper mapper() {
        Configuration settings = new Configuration(
                new Environment("test", new SpringManagedTransactionFactory(), library.node.bean(DataSource.class)));
        settings.addMapper(Mapper.class);
        return new SqlSessionTemplate(new SqlSessionFactoryBuilder().build(settings)).getMapper(Mapper.class);
    }

    interface Mapper {

        @Select("select title from book where id = #{id}")
        String title(int id);
    }
}
