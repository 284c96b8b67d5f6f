package io.tagcache.benchmarks.shop;

import com.zaxxer.hikari.HikariDataSource;
import io.tagcache.benchmarks.shop.model.Change;
import io.tagcache.benchmarks.shop.model.Edit;
import io.tagcache.benchmarks.shop.model.ProductState;
import java.util.Objects;
import java.util.function.Consumer;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Makes the shop's writes as another service would: on connections that the application does not know, evicting nothing. */
final class OutsideWriter {

    private static final RowMapper<ProductState> STATE = (row, number) -> new ProductState(
            row.getLong(1), row.getInt(2), row.getString(3), row.getInt(4), row.getInt(5), row.getInt(6));

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final Consumer<Change> beforeCommit;

    OutsideWriter(String url, Consumer<Change> beforeCommit) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(2);
        this.jdbc = JdbcClient.create(pool);
        this.transactions = new TransactionTemplate(new DataSourceTransactionManager(pool));
        this.beforeCommit = beforeCommit;
    }

    Change edit(long id, Edit edit) {
        return Objects.requireNonNull(transactions.execute(status -> {
            ProductState before = jdbc.sql("select id, category_id, name, price, stock, revision from product"
                            + " where id = ? for no key update")
                    .param(id)
                    .query(STATE)
                    .single();
            ProductState after = before.after(edit);
            jdbc.sql("update product set category_id = ?, name = ?, price = ?, stock = ?, revision = ? where id = ?")
                    .params(after.category(), after.name(), after.price(), after.stock(), after.revision(), id)
                    .update();
            Change change = before.changeTo(after);
            beforeCommit.accept(change);
            return change;
        }));
    }
}
