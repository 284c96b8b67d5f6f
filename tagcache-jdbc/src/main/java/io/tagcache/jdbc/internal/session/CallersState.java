package io.tagcache.jdbc.internal.session;

import io.tagcache.internal.store.Header;
import io.tagcache.jdbc.internal.database.Databases;
import io.tagcache.jdbc.internal.link.CacheLink;
import io.tagcache.jdbc.internal.writes.Invalidator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * What each thread has under way in a database that bears on its hits: writes that it must see, locks that must protect
 * it, and settings that say whose data it reads.
 */
public final class CallersState {

    /** A setting past these has no scope of its own, so a load that reads under it is not cached. */
    private static final int MOST_SCOPES = 32;

    private final CacheLink link;
    private final Databases databases;
    private final Invalidator invalidator;

    @SuppressWarnings("ThreadLocalUsage") // Each application has its own connections.
    private final ThreadLocal<List<Session>> sessions = ThreadLocal.withInitial(CopyOnWriteArrayList::new);

    private final Map<Object, DatabaseTransaction> global = new ConcurrentHashMap<>();
    private final Set<String> scopes = ConcurrentHashMap.newKeySet();

    /** The listed sessions and global transactions of all threads. While there are none, a hit asks nothing more. */
    private final AtomicInteger listed = new AtomicInteger();

    private volatile @Nullable GlobalTransactions manager;

    public CallersState(CacheLink link, Databases databases, Invalidator invalidator) {
        this.databases = databases;
        this.link = link;
        this.invalidator = invalidator;
    }

    public void use(GlobalTransactions transactions) {
        manager = transactions;
    }

    /** Returns whether the calling thread must read the database in place of this entry. */
    public boolean hides(Header header) {
        if (databases.anyIsSerializable() && mayBeginSerializable()) {
            return true;
        } else if (listed.get() == 0) {
            return false;
        }
        List<Session> own = sessions.get();
        if (!own.isEmpty()) {
            for (Session session : own) {
                if (session.hides(header)) {
                    return true;
                }
            }
        }
        DatabaseTransaction joined = current();
        return joined != null && joined.hides(header);
    }

    /** A lazy or global transaction has no connection to ask before its first statement. */
    private boolean mayBeginSerializable() {
        return TransactionSynchronizationManager.getCurrentTransactionIsolationLevel() == null
                && (TransactionSynchronizationManager.isActualTransactionActive() || globalKey() != null);
    }

    /** Returns the calling thread's global transaction, if a statement has run in it. */
    @Nullable
    DatabaseTransaction current() {
        Object key = global.isEmpty() ? null : globalKey();
        return key == null ? null : global.get(key);
    }

    /** Lists a session for the calling thread, and returns the list. */
    List<Session> list(Session session, @Nullable List<Session> current) {
        List<Session> own = sessions.get();
        @SuppressWarnings("ReferenceEquality")
        boolean moved = own != current;
        if (moved) {
            if (current != null) {
                unlist(session, current);
            }
            listed.incrementAndGet();
            own.add(session);
        }
        return own;
    }

    void unlist(Session session, List<Session> from) {
        if (from.remove(session)) {
            listed.decrementAndGet();
        }
    }

    /** Makes a setting a scope, for the callers that hold a connection with it. */
    void scopeBy(String setting) {
        if (scopes.size() < MOST_SCOPES && scopes.add(setting)) {
            link.addSecretScope(Session.settingName(setting), () -> valueOf(setting));
        }
    }

    private @Nullable String valueOf(String setting) {
        String value = null;
        for (Session session : sessions.get()) {
            String own = session.settings.get(setting);
            value = own == null || own.equals(value) ? value : value == null ? own : value + '\n' + own;
        }
        return value;
    }

    /** Returns the key of the calling thread's global transaction, if it has one. */
    @Nullable
    Object globalKey() {
        GlobalTransactions transactions = manager;
        return transactions == null ? null : transactions.current();
    }

    /** Returns the global transaction of that key, or null if its end would not be told. */
    @Nullable
    DatabaseTransaction join(Object key) {
        DatabaseTransaction known = global.get(key);
        GlobalTransactions transactions = manager;
        if (known != null || transactions == null) {
            return known;
        }
        DatabaseTransaction begun = new DatabaseTransaction(link.position(), invalidator);
        listed.incrementAndGet();
        global.put(key, begun);
        GlobalTransactions.Listener listener = new GlobalTransactions.Listener() {
            @Override
            public void beforeCommit() {
                begun.writes.awaitIntents();
            }

            @Override
            public void ended(boolean surelyRolledBack, boolean surelyCommitted) {
                global.remove(key);
                listed.decrementAndGet();
                begun.ending();
                if (surelyRolledBack) {
                    begun.writes.closeIntents();
                } else {
                    begun.writes.evictAtCommit(!surelyCommitted);
                }
            }
        };
        if (transactions.listen(listener)) {
            return begun;
        }
        listener.ended(true, false);
        return null;
    }
}
