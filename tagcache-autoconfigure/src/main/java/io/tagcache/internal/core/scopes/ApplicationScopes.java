package io.tagcache.internal.core.scopes;

import io.tagcache.internal.store.Scope;
import org.jspecify.annotations.Nullable;

/** The scopes that an application has. They are first asked for when a cache is used. */
public interface ApplicationScopes {

    ScopeSource.OfCache of(String cache);

    /** Returns the part that names this application, or null if its key prefix does that already. */
    Scope.@Nullable Part owner();
}
