package io.tagcache.jdbc.internal;

import io.tagcache.internal.core.DerivedTags;
import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.internal.store.Header;
import io.tagcache.jdbc.internal.database.Databases;
import io.tagcache.jdbc.internal.journal.Journals;
import io.tagcache.jdbc.internal.link.CacheLink;
import io.tagcache.jdbc.internal.link.Markers;
import io.tagcache.jdbc.internal.link.OlderNodes;
import io.tagcache.jdbc.internal.link.WatchList;
import io.tagcache.jdbc.internal.proxy.DataSourceProxies;
import io.tagcache.jdbc.internal.reads.Readers;
import io.tagcache.jdbc.internal.report.SqlReport;
import io.tagcache.jdbc.internal.rules.Tags;
import io.tagcache.jdbc.internal.rules.Watches;
import io.tagcache.jdbc.internal.session.CallersState;
import io.tagcache.jdbc.internal.session.GlobalTransactions;
import io.tagcache.jdbc.internal.session.Sessions;
import io.tagcache.jdbc.internal.writes.Invalidator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/** The module as the cache sees it. It makes the module's parts, and starts and stops their work in the background. */
public final class SqlTagSource implements TagSource {

    private static final Log logger = LogFactory.getLog(SqlTagSource.class);
    private static final long UPKEEP_MILLIS = 100;

    private final CacheLink link;
    private final WatchList watchList;
    private final OlderNodes olderNodes;
    private final SqlReport report;
    private final Invalidator invalidator;
    private final Readers readers;
    private final CallersState callers;
    private final Databases databases;
    private final Journals journals;
    private final DataSourceProxies proxies;

    private @Nullable ScheduledExecutorService upkeep;

    /** Takes a test for the tables, by their names in lower case, that are not followed, and whether to install journals. */
    public SqlTagSource(CacheLink link, Predicate<String> ignoredTables, boolean installJournals) {
        this.link = link;
        this.watchList = new WatchList(link);
        this.olderNodes = new OlderNodes(link);
        this.report = new SqlReport(link);
        this.invalidator = new Invalidator(link, watchList, olderNodes, report);
        this.databases = new Databases(link, ignoredTables);
        this.journals = new Journals(link, databases, invalidator, ignoredTables, installJournals);
        this.readers = new Readers(watchList, report, journals);
        this.callers = new CallersState(link, databases, invalidator);
        this.proxies = new DataSourceProxies(new Sessions(link, databases, readers, invalidator, callers, journals));
    }

    public DataSourceProxies proxies() {
        return proxies;
    }

    public Journals journals() {
        return journals;
    }

    public void use(GlobalTransactions transactions) {
        callers.use(transactions);
    }

    /** Begins to give tags to a manager's loads, and to evict through it. */
    public void connect(DerivedTags cache) {
        cache.use(this);
        link.connect(cache);
        olderNodes.start();
        start();
    }

    /** Reads the metadata of the databases and empties their journals, once the application's migrations have run. */
    public void applicationStarted() {
        databases.start();
        if (journals.start()) {
            // Installing a journal, or finding that the schema has changed, outdates the metadata.
            databases.start();
        }
    }

    public synchronized void start() {
        if (upkeep == null) {
            invalidator.start();
            journals.resume();
            upkeep = Executors.newSingleThreadScheduledExecutor(Databases::newThread);
            upkeep.scheduleWithFixedDelay(this::keepUp, UPKEEP_MILLIS, UPKEEP_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void keepUp() {
        try {
            databases.maintain();
            journals.maintain();
            olderNodes.check();
        } catch (RuntimeException e) {
            logger.error("The upkeep of derived tags failed, and is tried again", e);
        }
    }

    public synchronized void stop() {
        if (upkeep != null) {
            upkeep.shutdown();
            upkeep = null;
            journals.stop();
            invalidator.stop();
        }
    }

    /** Evicts all derived tags and all metadata, after changes that were made unseen. */
    public void evictEverything() {
        link.evictEverything();
    }

    public long evictionsOfAll() {
        return report.evictionsOfAll();
    }

    @Override
    public Reads beginLoad() {
        return readers.beginLoad();
    }

    @Override
    public void readUnseen() {
        readers.readUnseen();
    }

    @Override
    public String commonTag() {
        return Tags.ALL;
    }

    @Override
    public boolean hides(Header header, long now) {
        return journals.hides(header, now) || callers.hides(header);
    }

    @Override
    public boolean trusts(Header header) {
        return olderNodes.keepFresh(header);
    }

    @Override
    public Collection<String> carriedWith(String tag) {
        Set<String> names = Set.copyOf(Tags.watchesOf(tag));
        if (names.isEmpty()) {
            return List.of();
        }
        watchList.declare(names, !Schedulers.isInNonBlockingThread());
        List<String> tags = new ArrayList<>(Tags.carriedWith(tag));
        tags.addAll(List.of(Markers.WATCHED, Markers.WATCHED_LATELY));
        if (journals.arePresent()) {
            tags.add(Markers.JOURNALED);
        }
        return tags;
    }

    @Override
    public Collection<String> evictedWith(String tag) {
        boolean derived = Tags.tableOf(tag) != null;
        return Tags.evictedWith(tag, derived && !olderNodes.arePresent() ? watchList.current() : Watches.ALL);
    }

    @Override
    public SqlReport.Summary report() {
        return report.summary();
    }

    @Override
    public List<?> journalReports() {
        return journals.report();
    }

    @Override
    public List<String> problems() {
        return journals.problems();
    }
}
