package io.tagcache.benchmarks.shop;

import io.tagcache.benchmarks.Postgres;
import io.tagcache.benchmarks.shop.model.Card;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.util.FileSystemUtils;

/** The shop's data. Each contender gets a copy of the same. */
final class Database {

    private final Postgres server;
    private final Workload workload;

    Database(Postgres server, Workload workload) throws IOException {
        this.server = server;
        this.workload = workload;
        server.create(
                "original",
                "shop.sql",
                Map.of(
                        "products", workload.products(),
                        "categories", workload.categories(),
                        "per_category", Workload.PER_CATEGORY));
    }

    String url() {
        return server.url("shop");
    }

    /**
     * Puts the original data behind {@link #url()}. Returns a new directory for the files that the nodes share, with a
     * history that starts with that data.
     */
    Path reset() throws IOException {
        server.copy("original", "shop");
        Path shared = server.directory().resolve("shared");
        FileSystemUtils.deleteRecursively(shared);
        History history = new History(Files.createDirectory(shared), workload);
        RowCallbackHandler record = row -> history.start(
                new Card(row.getLong(1), row.getString(2), row.getInt(3), row.getBoolean(4)), row.getInt(5));
        server.on("shop").query("select id, name, price, stock > 0, category_id from product order by id", record);
        return shared;
    }
}
