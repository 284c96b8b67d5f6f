package io.tagcache.jdbc.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Shop;
import io.tagcache.jdbc.testing.TwoNodes;
import io.tagcache.testing.Node;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.mybatis.spring.SqlSessionTemplate;
import org.mybatis.spring.transaction.SpringManagedTransactionFactory;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.annotation.Id;
import org.springframework.data.jdbc.repository.config.AbstractJdbcConfiguration;
import org.springframework.data.jdbc.repository.config.EnableJdbcRepositories;
import org.springframework.data.relational.core.mapping.Table;
import org.springframework.data.repository.CrudRepository;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;

/** Each library's reads by key survive its writes to other rows, and are evicted by its writes to theirs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LibrariesTest {

    private final TwoNodes nodes =
            new TwoNodes(TwoNodes.on(Shop.create(Database.H2)).beans(Repositories.class));

    @BeforeEach
    void insertTwoOwners() {
        nodes.jdbc.update("delete from owner");
        nodes.jdbc.update("insert into owner (id, name) values (1, 'old'), (2, 'other')");
    }

    @AfterAll
    void stop() {
        nodes.close();
    }

    private void check(Function<Integer, String> read, BiConsumer<Integer, String> rename) {
        AtomicInteger loads = new AtomicInteger();
        Function<Integer, String> cached = id -> nodes.reader.cache("names").get(id, () -> {
            loads.incrementAndGet();
            return read.apply(id);
        });
        assertThat(cached.apply(1)).isEqualTo("old");

        rename.accept(2, "changed");
        assertThat(cached.apply(1)).isEqualTo("old");
        assertThat(loads).hasValue(1);

        rename.accept(1, "new");
        assertThat(cached.apply(1)).isEqualTo("new");
    }

    @Test
    void jdbcClient() {
        check(
                id -> nodes.reader
                        .bean(JdbcClient.class)
                        .sql("select name from owner where id = :id")
                        .param("id", id)
                        .query(String.class)
                        .single(),
                (id, name) -> nodes.jdbc.update("update owner set name = ? where id = ?", name, id));
    }

    @Test
    void springDataJdbc() {
        check(
                id -> nodes.reader.bean(Owners.class).findById(id).orElseThrow().name(),
                (id, name) -> nodes.writer.bean(Owners.class).save(new Owner(id, name)));
    }

    @Test
    void jooqInItsOwnTransactions() {
        Field<Integer> key = field("id", Integer.class);
        Field<String> column = field("name", String.class);
        DSLContext reads = DSL.using(nodes.reader.bean(DataSource.class), SQLDialect.H2);
        check(
                id -> reads.select(column)
                        .from(table("owner"))
                        .where(key.eq(id).and(column.isNotNull()))
                        .fetchOne(column),
                (id, name) -> DSL.using(nodes.dataSource, SQLDialect.H2)
                        .transaction(work -> work.dsl()
                                .update(table("owner"))
                                .set(column, name)
                                .where(key.eq(id))
                                .execute()));
    }

    @Test
    void myBatis() {
        check(mapperOf(nodes.reader)::name, mapperOf(nodes.writer)::rename);
    }

    @Test
    void whatAMyBatisSessionAnswersWithNoSqlHasItsTags() {
        Mapper mapper = mapperOf(nodes.reader);
        nodes.reader.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
            mapper.name(1);
            nodes.reader.cache("sessions").get(1, () -> mapper.name(1));
        });
        assertThat(nodes.reader.cache("sessions").get(1, String.class)).isEqualTo("old");

        nodes.jdbc.update("update owner set name = 'new' where id = 1");

        assertThat(nodes.reader.cache("sessions").get(1)).isNull();
    }

    private static Mapper mapperOf(Node node) {
        var settings = new org.apache.ibatis.session.Configuration(
                new Environment("test", new SpringManagedTransactionFactory(), node.bean(DataSource.class)));
        settings.addMapper(Mapper.class);
        return new SqlSessionTemplate(new SqlSessionFactoryBuilder().build(settings)).getMapper(Mapper.class);
    }

    interface Mapper {

        @Select("select name from owner where id = #{id}")
        String name(int id);

        @Update("update owner set name = #{name} where id = #{id}")
        void rename(@Param("id") int id, @Param("name") String name);
    }

    @Table
    record Owner(@Id Integer id, String name) {}

    interface Owners extends CrudRepository<Owner, Integer> {}

    @Configuration(proxyBeanMethods = false)
    @EnableJdbcRepositories(considerNestedRepositories = true)
    static class Repositories extends AbstractJdbcConfiguration {}
}
