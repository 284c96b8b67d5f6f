package io.tagcache.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.testing.Node;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** The example of derived tags in the README and docs/derived-tags.md, as it stands there. */
class ReadmeExampleTest {

    record OwnerView(long id, String name) {}

    static class OwnerTable {

        final AtomicInteger queries = new AtomicInteger();

        @Autowired
        JdbcTemplate jdbc;

        OwnerView owner(long id) {
            queries.incrementAndGet();
            return new OwnerView(id, jdbc.queryForObject("select name from owner where id = ?", String.class, id));
        }

        void rename(long id, String name) {
            jdbc.update("update owner set name = ? where id = ?", name, id);
        }
    }

    static class Owners {

        @Autowired
        OwnerTable database;

        @CacheTagged // or a plain @Cacheable
        public OwnerView owner(long id) {
            return database.owner(id);
        }

        @Transactional // no @EvictTags anywhere
        public void rename(long id, String name) {
            database.rename(id, name);
        }
    }

    @Test
    void aRenameEvictsItsOwnerAndNoOther() {
        try (Node node =
                Node.local().jdbc().beans(Owners.class, OwnerTable.class).start()) {
            OwnerTable table = node.bean(OwnerTable.class);
            table.jdbc.execute("create table owner (id bigint primary key, name varchar(20))");
            table.jdbc.update("insert into owner values (1, 'old'), (2, 'old')");
            Owners owners = node.bean(Owners.class);
            owners.owner(1);
            owners.owner(2);

            owners.rename(1, "new");

            assertThat(owners.owner(1).name()).isEqualTo("new");
            assertThat(owners.owner(2).name()).isEqualTo("old");
            assertThat(table.queries).hasValue(3);
        }
    }
}
