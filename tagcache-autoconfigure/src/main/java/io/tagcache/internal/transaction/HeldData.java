package io.tagcache.internal.transaction;

import io.tagcache.internal.codec.Entities;
import io.tagcache.internal.store.Stamp;
import org.jspecify.annotations.Nullable;

/** Data that the calling thread has read before and may be given again, such as a persistence context's entities. */
public interface HeldData {

    HeldData NONE = new HeldData() {
        @Override
        public @Nullable Stamp age() {
            return null;
        }

        @Override
        public boolean hasUnsavedChanges() {
            return false;
        }
    };

    /** Returns how old it may be: null if there is none, {@link Stamp#NONE} if that is unknown. It must be quick. */
    @Nullable
    Stamp age();

    /** Returns whether it has changes that no commit is going to save. It is asked once for a call that misses. */
    boolean hasUnsavedChanges();

    /** Returns whether it has changes that the commit is going to save, and that have not been sent to the database. */
    default boolean hasUnsentChanges() {
        return false;
    }

    /** Returns whether the calling thread would be given such entities managed, and could tell detached copies from them. */
    default boolean needsManaged(Entities entities) {
        return false;
    }

    /** Returns the data of both. */
    default HeldData and(HeldData other) {
        HeldData own = this;
        return own.equals(NONE)
                ? other
                : new HeldData() {
                    @Override
                    public @Nullable Stamp age() {
                        Stamp one = own.age();
                        Stamp another = other.age();
                        return one == null ? another : another == null ? one : one.min(another);
                    }

                    @Override
                    public boolean hasUnsavedChanges() {
                        return own.hasUnsavedChanges() || other.hasUnsavedChanges();
                    }

                    @Override
                    public boolean hasUnsentChanges() {
                        return own.hasUnsentChanges() || other.hasUnsentChanges();
                    }

                    @Override
                    public boolean needsManaged(Entities entities) {
                        return own.needsManaged(entities) || other.needsManaged(entities);
                    }
                };
    }
}
