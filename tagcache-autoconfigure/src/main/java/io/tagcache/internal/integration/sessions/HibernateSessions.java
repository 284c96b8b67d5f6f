package io.tagcache.internal.integration.sessions;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import org.hibernate.FlushMode;
import org.hibernate.HibernateException;
import org.hibernate.SessionEventListener;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;

/** What Hibernate can tell about a persistence context, and JPA cannot. For another provider's, it answers false. */
final class HibernateSessions {

    /** Up to this many entities, a look at each costs less than a query. */
    private static final int MOST_CHECKED_FOR_A_HIT = 256;

    private HibernateSessions() {}

    static boolean isEmpty(Object context) {
        return context instanceof SessionImplementor session
                && session.getPersistenceContextInternal().getNumberOfManagedEntities() == 0
                && !mayHoldSnapshot(session.getJdbcCoordinator().getLogicalConnection());
    }

    /** A session keeps its connection, and one that does not auto-commit keeps the snapshot of its first query. */
    private static boolean mayHoldSnapshot(LogicalConnectionImplementor connection) {
        try {
            return connection.isPhysicallyConnected()
                    && !connection.getPhysicalConnection().getAutoCommit();
        } catch (SQLException broken) {
            return true;
        }
    }

    /** Does not use {@code Session.isDirty}, which cascades and runs the entities' callbacks. */
    static boolean hasUnsavedChanges(Object context) {
        if (!(context instanceof SessionImplementor session) || flushesAtCommit(session)) {
            return false;
        }
        return Arrays.stream(session.getPersistenceContextInternal().reentrantSafeEntityEntries())
                .anyMatch(managed -> isChanged(managed, session));
    }

    /**
     * Returns whether a flush may write, which a query would cause and a hit does not. Only a look at each entity can tell,
     * and a look for each hit would make a large session quadratic, so such a session counts as changed.
     */
    static boolean hasUnsentChanges(Object context) {
        if (!(context instanceof SessionImplementor session) || !flushesAtCommit(session)) {
            return false;
        }
        PersistenceContext entities = session.getPersistenceContextInternal();
        return entities.getNumberOfManagedEntities() > MOST_CHECKED_FOR_A_HIT
                || entities.containsDeletedUnloadedEntityKeys()
                || Arrays.stream(entities.reentrantSafeEntityEntries())
                        .anyMatch(managed -> !managed.getValue().isExistsInDatabase()
                                || managed.getValue().getStatus() == Status.DELETED
                                || isChanged(managed, session));
    }

    /** Runs the action whenever the second-level cache or the query cache answers the session, in place of the database. */
    static void onSharedCacheHit(Object context, Runnable action) {
        if (context instanceof SessionImplementor session) {
            session.addEventListeners(new SessionEventListener() {
                @Override
                public void cacheGetEnd(boolean hit) {
                    if (hit) {
                        action.run();
                    }
                }
            });
        }
    }

    private static boolean flushesAtCommit(SessionImplementor session) {
        return session.isTransactionInProgress() && session.getHibernateFlushMode() != FlushMode.MANUAL;
    }

    private static boolean isChanged(Map.Entry<Object, EntityEntry> managed, SessionImplementor session) {
        Object[] loaded = managed.getValue().getLoadedState();
        if (loaded == null) {
            return false;
        }
        EntityPersister persister = managed.getValue().getPersister();
        Object[] current = persister.getValues(managed.getKey());
        for (int i = 0; i < current.length; i++) {
            // Hibernate compares references by id, so it takes one to a new entity for none at all.
            boolean linked = persister.getPropertyTypes()[i].isEntityType() && loaded[i] == null && current[i] != null;
            if (linked || (current[i] instanceof PersistentCollection<?> items && items.isDirty())) {
                return true;
            }
        }
        try {
            return persister.findDirty(current, loaded, managed.getKey(), session) != null;
        } catch (HibernateException | IllegalStateException refersToAnUnsavedEntity) {
            return true;
        }
    }
}
