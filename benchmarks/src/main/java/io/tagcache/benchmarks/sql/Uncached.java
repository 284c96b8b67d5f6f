package io.tagcache.benchmarks.sql;

import static io.tagcache.benchmarks.Figures.number;
import static io.tagcache.benchmarks.Figures.time;

import com.zaxxer.hikari.HikariDataSource;
import io.tagcache.benchmarks.Arguments;
import io.tagcache.benchmarks.Bench;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/** What {@code scripts/bench uncached} runs: the statements of an application that has tagcache-jdbc and caches nothing. */
public final class Uncached {

    private static final int PRODUCTS = 10_000;
    private static final double TARGET = 1.1;

    private static final RowMapper<List<?>> COLUMNS = (row, number) ->
            List.of(row.getLong("id"), row.getString("name"), row.getInt("price"), row.getInt("stock"));

    private static final List<Row> ROWS = List.of(
            new Row("An update by key, with auto-commit", Client::update),
            new Row("A transaction with a query and an update", Client::transaction),
            new Row("A query with literals, whose text is always new", Client::literals),
            new Row("A result of 10,000 rows", Client::largeResult));

    private Uncached() {}

    public static void main(String[] commandLine) throws Exception {
        Bench.exitAfter(commandLine, Uncached::run);
    }

    private static boolean run(Arguments arguments) throws Exception {
        SqlNodes nodes = new SqlNodes();
        nodes.postgres.create(
                "shop", "shop.sql", Map.of("products", PRODUCTS, "categories", 50, "per_category", PRODUCTS / 50));
        String url = nodes.postgres.url("shop");
        StringBuilder table = new StringBuilder("""
                ### An application that caches nothing

                | Work | Without tagcache | With it | Times as long | Target |
                |---|---|---|---|---|
                """);
        try (ConfigurableApplicationContext without = nodes.withoutTagcache(JdbcApplication.class, url);
                ConfigurableApplicationContext with = nodes.withTagcache(JdbcApplication.class, url)) {
            Assert.state(
                    !isFollowed(without) && isFollowed(with), "Only the application with tagcache is to be followed");
            Client plain = new Client(without);
            Client followed = new Client(with);
            for (Row row : ROWS) {
                Turns turns = Turns.take(
                        () -> row.work().accept(plain),
                        () -> row.work().accept(followed),
                        arguments.warmUpSeconds(8),
                        arguments.seconds(4));
                table.append("| %s | %s | %s | %s | %s, %s |\n"
                        .formatted(
                                row.title(),
                                time(turns.base()),
                                time(turns.other()),
                                number(turns.ratio()),
                                number(TARGET),
                                SqlNodes.verdict(turns.ratio() <= TARGET)));
            }
        }
        nodes.report("uncached", table.toString());
        return true;
    }

    private static boolean isFollowed(ConfigurableApplicationContext context) throws SQLException {
        try (Connection connection = context.getBean(DataSource.class).getConnection()) {
            return !connection.getClass().getName().startsWith(HikariDataSource.class.getPackageName());
        }
    }

    private record Row(String title, Consumer<Client> work) {}

    private record Client(JdbcTemplate jdbc, TransactionTemplate transactions) {

        Client(ConfigurableApplicationContext context) {
            this(context.getBean(JdbcTemplate.class), context.getBean(TransactionTemplate.class));
        }

        void update() {
            jdbc.update("update product set stock = stock + 1 where id = ?", anyProduct());
        }

        void transaction() {
            transactions.executeWithoutResult(status -> {
                long id = anyProduct();
                jdbc.query("select id, name, price, stock from product where id = ?", COLUMNS, id);
                jdbc.update("update product set stock = stock + 1 where id = ?", id);
            });
        }

        void literals() {
            jdbc.query(
                    "select id, name, price, stock from product where id = " + anyProduct() + " and name <> 'Model "
                            + ThreadLocalRandom.current().nextInt() + "'",
                    COLUMNS);
        }

        void largeResult() {
            jdbc.query("select id, name, price, stock from product", COLUMNS);
        }

        private static long anyProduct() {
            return ThreadLocalRandom.current().nextLong(PRODUCTS);
        }
    }
}
