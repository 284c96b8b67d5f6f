package io.tagcache.jdbc.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.jdbc.internal.catalogue.Catalogue;
import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.generated.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CatalogueTest {

    @AfterEach
    void close() throws SQLException {
        Shop.close();
    }

    static List<Database> databases() {
        return Database.chosen();
    }

    @ParameterizedTest
    @MethodSource("databases")
    void itIsEqualUntilSomethingThatMattersChanges(Database database) throws SQLException {
        Session session = Shop.on(database);
        Catalogue first = session.catalogue;

        session.define(List.of("insert into owner (slug) values ('a')", "create index by_name on pet (name)"));
        assertThat(session.catalogue).isEqualTo(first);
        session.define(List.of("alter table t add foreign key (a) references u (id) on delete cascade"));
        assertThat(session.catalogue).isNotEqualTo(first);
        assertThat(session.plans.of("delete from u").tablesWritten()).containsExactly("t", "u");
    }

    @ParameterizedTest
    @MethodSource("databases")
    void whatIsSaidOfANameHoldsInEverySchema(Database database) throws SQLException {
        Session session = Shop.on(database);

        session.define(List.of(
                "create table archive.t (id int, a int primary key, b int)",
                "create table archive.u (id int primary key, a varchar(9), b int)"));

        assertThat(session.catalogue.table("t").key()).isEmpty();
        assertThat(session.catalogue.table("t").uniques()).isEmpty();
        assertThat(session.query("select * from u where id = 1").tags()).contains("sql:u:1");
        assertThat(session.query("select * from u where a = 1").tags()).anyMatch(tag -> tag.startsWith("sql:u:rows"));
    }

    @ParameterizedTest
    @MethodSource("databases")
    void whatAUserMayNotSeeOrDoIsCoarse(Database database) throws SQLException {
        Session admin = Shop.on(database);
        String user = "u" + UUID.randomUUID().toString().substring(0, 8);
        String grantee = database == Database.MARIADB ? user + "@localhost" : user;
        admin.define(List.of(
                "create user " + grantee + database.pick(" password ''", "", ""),
                "grant select, delete on pet to " + grantee,
                "grant select on visit to " + grantee));
        String url = admin.url.replace(";DB_CLOSE_DELAY=-1", "").replaceFirst("(?i)(user=)\\w+", "$1" + user);

        try (Session session = new Session(url)) {
            Watches watches = Watches.of(
                    session.plans.of("select * from pet where owner_id = 1").watches());
            Session.Written written =
                    session.write(new Sql("delete from pet where id = 1", List.of(List.of()), false, 0), watches, true);

            assertThat(written.failed()).isFalse();
            if (database != Database.MARIADB) {
                assertThat(written.plan().tablesWritten()).containsExactly("pet", "visit");
                assertThat(session.catalogue.warnings()).isEmpty();
                return;
            }
            assertThat(written.plan().writesAnything()).isTrue();
            assertThat(session.catalogue.warnings())
                    .anyMatch(text -> text.contains("Grant it TRIGGER"))
                    .anyMatch(text -> text.contains("Grant it REFERENCES on the whole database"));
        }
        admin.define(List.of("grant trigger, references, show view on shop.* to " + grantee));
        try (Session session = new Session(url)) {
            assertThat(session.catalogue.warnings())
                    .noneMatch(text -> text.contains("TRIGGER") || text.contains("REFERENCES"));
            assertThat(session.plans.of("delete from pet").tablesWritten()).containsExactly("pet", "visit");
            assertThat(session.plans.of("delete from pet").writesAnything()).isFalse();
        }
    }
}
