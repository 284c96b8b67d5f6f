package io.tagcache.internal.core.loading;

import io.micrometer.observation.Observation;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.dependencies.TagSource;
import io.tagcache.internal.core.entries.Overwrites;
import io.tagcache.internal.core.entries.Overwrites.Overwrite;
import io.tagcache.internal.near.NearCache;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Store;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Begins the flows and the loads of one manager. */
public final class ReadFlows {

    private final Store store;
    private final Lookups lookups;
    private final Overwrites overwrites;
    private final ToIntFunction<Throwable> httpStatus;
    private final Supplier<TagSource.@Nullable Reads> derivedReads;
    private final int maxTags;

    /**
     * Creates the flows of one manager.
     *
     * @param lockWait how long callers wait for a load before one more of them starts another
     * @param httpStatus gives the HTTP status that an exception stands for, or zero if none is known
     * @param derivedReads gives the collector for a load that begins on this thread, if tags are derived
     */
    public ReadFlows(
            Store store,
            NearCache near,
            Overwrites overwrites,
            Duration lockWait,
            ToIntFunction<Throwable> httpStatus,
            Supplier<TagSource.@Nullable Reads> derivedReads,
            int maxTags) {
        this.store = store;
        this.lookups = new Lookups(store, near, lockWait);
        this.overwrites = overwrites;
        this.httpStatus = httpStatus;
        this.derivedReads = derivedReads;
        this.maxTags = maxTags;
    }

    /** Makes the flow for a request. */
    public ReadFlow of(ReadRequest request, CallContext call) {
        ValueLookup[] values = new ValueLookup[request.wanted().size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = new ValueLookup(i, request.wanted().get(i));
        }
        return of(request, call, values);
    }

    ReadFlow of(ReadRequest request, CallContext call, ValueLookup[] values) {
        return new ReadFlow(this, store, lookups, request, call, values);
    }

    /** Begins a load that is part of the call's enclosing load, if there is one. */
    public Load beginLoad(CallContext call, Collection<EntryKey> keys, Observation observation) {
        Load parent = call.enclosingLoad();
        return new Load(
                parent, keys, observation, parent == null ? null : parent.verification(), derivedReads.get(), maxTags);
    }

    /** Begins a load that verifies the hits of the keys. */
    public Load beginLoad(CallContext call, Collection<EntryKey> keys, Load.EnclosingVerification verification) {
        return new Load(call.enclosingLoad(), keys, Observation.NOOP, verification, derivedReads.get(), maxTags);
    }

    CompletableFuture<Overwrite> beginOverwrite(CallContext call) {
        return overwrites.ofMethodResult(call);
    }

    FailureKind kindOf(Throwable failure, CallContext call) {
        return FailureKind.of(failure, call, httpStatus);
    }

    /** Returns the cause by which a failure says that what was asked for does not exist, if it does. */
    public Optional<Throwable> notFoundIn(Throwable failure) {
        return FailureKind.withCauses(failure)
                .filter(cause -> FailureKind.isNotFound(cause, httpStatus))
                .findFirst();
    }
}
