package io.tagcache.fault;

import io.tagcache.annotation.CacheTagged;
import io.tagcache.fault.Rows.Row;
import java.util.List;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** The part of the application under test that is built on {@link Rows}. */
public class Pages {

    private final Rows rows;

    Pages(Rows rows) {
        this.rows = rows;
    }

    /** Has no tags but those that it inherits. */
    @CacheTagged
    public List<Row> page(int id) {
        return List.of(rows.taggedByArgument(id), rows.taggedByResult(next(id)));
    }

    @Transactional(isolation = Isolation.REPEATABLE_READ)
    public List<Row> inOneSnapshot(int id) {
        return List.of(rows.taggedBesideCacheable(id), rows.taggedByArgument(next(id)));
    }

    @Transactional
    public void writeReadAndRollBack(int id) {
        rows.spoil(id);
        if (rows.taggedByArgument(id).version() != -1) {
            throw new IllegalStateException("A transaction did not see its own write");
        }
        TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
    }

    private static int next(int id) {
        return (id + 1) % Rows.TAGGED;
    }
}
