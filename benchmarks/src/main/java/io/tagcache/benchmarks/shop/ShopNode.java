package io.tagcache.benchmarks.shop;

import io.tagcache.benchmarks.app.BootApp;
import io.tagcache.benchmarks.app.Node;
import io.tagcache.benchmarks.fork.Costs;
import io.tagcache.benchmarks.shop.contenders.ShopContender;
import io.tagcache.benchmarks.shop.model.Catalogue;
import io.tagcache.benchmarks.shop.model.ListKey;
import io.tagcache.benchmarks.shop.model.Order;
import io.tagcache.benchmarks.shop.model.Products;
import io.tagcache.benchmarks.shop.model.Shop;
import jakarta.persistence.EntityManager;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.hibernate.cfg.JdbcSettings;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.orm.jpa.HibernatePropertiesCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;

/** The JVM of one node: the application with one contender, and its callers. {@link NodeProcess} is its other end. */
public final class ShopNode {

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Workload workload;
    private final History history;
    private final Oracle oracle;
    private final Shop shop;
    private final OutsideWriter outside;
    private final Catalogue catalogue;
    private final LongAdder queries;

    private ShopNode(Workload workload, History history, ConfigurableApplicationContext context) {
        this.workload = workload;
        this.history = history;
        this.oracle = new Oracle(history, workload);
        this.shop = context.getBean(Shop.class);
        this.outside = new OutsideWriter(
                context.getEnvironment().getRequiredProperty("spring.datasource.url"), history::began);
        this.catalogue = context.getBean(Catalogue.class);
        this.queries = context.getBean(Application.class).queries;
        shop.setProxy(shop);
    }

    /** Takes the contender, the workload's settings, the directory that the nodes share, the port of Redis and the database's URL. */
    public static void main(String[] arguments) throws Exception {
        // Logs go to the stream that the run does not read, so that they cannot fill it and block the callers.
        PrintStream replies = System.out;
        System.setOut(System.err);
        // A contender's threads would keep the JVM alive after a failure.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            thread.getThreadGroup().uncaughtException(thread, failure);
            System.exit(1);
        });
        ShopContender contender = ShopContender.named(arguments[0]);
        Workload workload = Workload.parse(arguments[1]);
        History history = new History(Path.of(arguments[2]), workload);
        try (ConfigurableApplicationContext context = Node.application(List.of(Integer.valueOf(arguments[3])))
                .sources(Application.class, contender.configuration())
                .properties(contender.usesTagcache() ? Map.of() : BootApp.properties())
                .properties(contender.properties())
                .properties(
                        "shop.shared=" + arguments[2],
                        "shop.products=" + workload.products(),
                        "spring.datasource.url=" + arguments[4],
                        "spring.data.redis.repositories.enabled=false",
                        "tagcache.near.max-size=" + workload.nearMegabytes() + "MB")
                .initializers((GenericApplicationContext beans) -> beans.registerBean(History.class, () -> history))
                .run()) {
            ShopNode node = new ShopNode(workload, history, context);
            NodeProcess.serve(node::obey, replies);
        }
        System.exit(0);
    }

    private Tally obey(Command command) {
        if (command instanceof Command.Run run) {
            long end = System.nanoTime() + Math.round(run.seconds() * 1e9);
            return inParallel(
                    run.threads(),
                    thread -> new Caller(
                                    shop,
                                    outside,
                                    run.mix(),
                                    workload,
                                    history,
                                    oracle,
                                    run.seed() * run.threads() + thread)
                            .callUntil(end));
        }
        Command.ReadAll all = (Command.ReadAll) command;
        AtomicInteger next = new AtomicInteger(all.remainder());
        return inParallel(workload.threads(), thread -> {
            IntStream.generate(() -> next.getAndAdd(ShopBench.NODES))
                    .takeWhile(category -> category < workload.categories())
                    .forEach(category -> readAll(category, all.inBulk()));
            return new Tally();
        });
    }

    private void readAll(int category, boolean inBulk) {
        for (Order order : Order.values()) {
            for (int page = 0; page < ListKey.PAGES; page++) {
                shop.list(new ListKey(category, order, page));
            }
        }
        long first = (long) category * Workload.PER_CATEGORY;
        Runnable products =
                () -> LongStream.range(first, first + Workload.PER_CATEGORY).forEach(shop::product);
        if (inBulk) {
            catalogue.withProductsOf(category, products);
        } else {
            products.run();
        }
        shop.front(category);
    }

    private Tally inParallel(int count, IntFunction<Tally> work) {
        long queriesBefore = queries.sum();
        long compilerBefore = Costs.compilerMillis();
        Tally total = new Tally();
        IntStream.range(0, count)
                .mapToObj(thread -> CompletableFuture.supplyAsync(() -> work.apply(thread), threads))
                .toList()
                .forEach(part -> total.add(part.join()));
        total.queries = queries.sum() - queriesBefore;
        total.compilerMillis = Costs.compilerMillis() - compilerBefore;
        return total;
    }

    /** What all contenders share: Boot's defaults for JPA, the pool and Actuator. */
    @EnableAutoConfiguration
    static class Application {

        private final LongAdder queries = new LongAdder();

        @Bean
        Catalogue catalogue(Products products, EntityManager entities, History history) {
            return new Catalogue(products, entities, history::began);
        }

        @Bean
        HibernatePropertiesCustomizer countQueries() {
            StatementInspector counter = sql -> {
                queries.increment();
                return sql;
            };
            return properties -> properties.put(JdbcSettings.STATEMENT_INSPECTOR, counter);
        }
    }
}
