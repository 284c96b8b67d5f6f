package io.tagcache.internal.core.loading;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.micrometer.observation.Observation;
import io.tagcache.UnstorableValueException;
import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Collected;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.Admission;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.EntryPolicy;
import io.tagcache.internal.core.entries.KeyInCache;
import io.tagcache.internal.core.entries.NotStored;
import io.tagcache.internal.core.entries.Overwrites.Overwrite;
import io.tagcache.internal.core.loading.InFlightLoad.NoValue;
import io.tagcache.internal.store.Entry;
import io.tagcache.internal.store.Stamp;
import io.tagcache.internal.store.Store;
import io.tagcache.internal.store.TagIds;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a request's loader, and the fills and overwrites that its result goes to. It ends every permit that it gets. */
final class LoadAndStore {

    private final ReadFlows flows;
    private final Store store;
    private final ReadFlow flow;
    private final CallContext call;
    private final List<ValueLookup> missing;
    private final List<LoadPermit> permits = new ArrayList<>(1);

    /** The reports of values that cannot be stored. They may throw, so they wait until the other values are stored. */
    private final List<Runnable> refusals = new ArrayList<>();

    private @Nullable Overwrite overwrite;

    LoadAndStore(ReadFlows flows, Store store, ReadFlow flow, List<ValueLookup> missing) {
        this.flows = flows;
        this.store = store;
        this.flow = flow;
        this.call = flow.call;
        this.missing = missing;
        missing.forEach(value -> value.forEachPermit(permits::add));
    }

    CompletableFuture<?> run() {
        return completedFuture(true)
                .thenCompose(begun -> flow.request.putsInto() == null
                        ? load()
                        : flows.beginOverwrite(call).thenCompose(write -> {
                            overwrite = write;
                            return load();
                        }))
                .whenComplete((ended, error) -> permits.forEach(permit -> permit.release(NoValue.UNCACHEABLE)));
    }

    private CompletableFuture<Boolean> load() {
        CacheCore observed =
                permits.isEmpty() ? flow.request.putsInto() : permits.get(0).key.cache();
        Load load = flows.beginLoad(
                call,
                flow.unresolvedKeys(),
                observed == null ? Observation.NOOP : call.observe("tagcache.load", "cache", observed.name()));
        if (observed != null) {
            observed.scopes().loadBegins();
            load.list(observed.handOffs());
        }
        List<Integer> positions = new ArrayList<>(missing.size());
        missing.forEach(value -> positions.add(value.index));
        return completedFuture(true)
                .thenCompose(begun -> startLoader(positions, load))
                .whenComplete((loaded, error) -> {
                    if (error != null) {
                        // The tags are not known, so nothing that is built on this failure may be cached.
                        load.spoil();
                        load.end(CallContext.unwrap(error));
                    }
                })
                .thenCompose(loaded -> {
                    Throwable failure = loaded.failure();
                    Collected collected = load.end(call.isCancelled() ? null : failure);
                    passOn(loaded, collected);
                    return (failure == null
                                    ? store(loaded, collected)
                                    : fail(failure, excusedByFirstKey(loaded, collected)))
                            .thenApply(ended -> true);
                });
    }

    private CompletableFuture<Computed> startLoader(List<Integer> positions, Load load) {
        if (call.hasLostItsThread()) {
            // The method may need something of that thread that was not carried over.
            load.spoil();
        }
        CompletableFuture<Computed> loaded = flow.loader().load(positions, load, call);
        if (!loaded.isDone()) {
            permits.forEach(LoadPermit::resultPending);
        }
        return loaded;
    }

    /** The enclosing load depends on the tags of these values, whether or not they are cached. */
    private void passOn(Computed loaded, Collected collected) {
        Load enclosing = call.enclosingLoad();
        if (enclosing == null) {
            return;
        }
        enclosing.inherit(excusedByFirstKey(loaded, collected));
        loaded.values().forEach(value -> enclosing.inherit(TagIds.ofTags(value.tags()), null));
        permits.forEach(
                permit -> call.inherit(permit.key.key(), permit.key.key().impliedTags(), permit.stamp));
        missing.forEach(lookup ->
                lookup.forEachPermit(permit -> enclosing.inherit(permit.key.aliasTags(lookup.wanted.policy()), null)));
        // Not the key of a put: the put evicts it, which would fence the enclosing load every time.
        for (Computed.Put put : loaded.puts()) {
            enclosing.inherit(List.of(put.key().cache().id()), null);
            enclosing.inherit(TagIds.ofTags(put.value().tags()), null);
            enclosing.dependOn(put.key().key().scope());
        }
    }

    /** What a method's settings excuse for its own entry, they excuse for the values that are built from its result. */
    private Collected excusedByFirstKey(Computed loaded, Collected collected) {
        ReadRequest.Wanted first = missing.isEmpty() ? null : missing.get(0).wanted;
        if (first != null && !first.keys().isEmpty()) {
            return Admission.excuse(
                    collected, first.keys().get(0), loaded.values().get(0).value(), first.policy());
        }
        Computed.Put put = loaded.puts().isEmpty() ? null : loaded.puts().get(0);
        return put == null
                ? collected
                : Admission.excuse(collected, put.key(), put.value().value(), put.policy());
    }

    private CompletableFuture<?> store(Computed loaded, Collected collected) {
        List<Supplier<CompletableFuture<?>>> fills = new ArrayList<>(permits.size());
        for (int i = 0; i < missing.size(); i++) {
            ValueLookup lookup = missing.get(i);
            Computed.Value value = loaded.values().get(i);
            lookup.value = value.value();
            lookup.forEachPermit(permit -> {
                EntryPolicy policy = lookup.wanted.policy();
                Collected excused = Admission.excuse(collected, permit.key, value.value(), policy);
                KeyInCache key = permit.reentrant ? null : keyFor(permit.key, value, excused);
                Entry entry = key == null ? null : draft(key, value, policy, excused);
                if (key == null || entry == null) {
                    permit.release(NoValue.UNCACHEABLE);
                } else {
                    LoadPermit own = key.equals(permit.key) ? permit : permit.moveTo(key);
                    Stamp asOf = collected.stamp(own.stamp);
                    if (!own.fillLater(entry, asOf)) {
                        fills.add(() -> own.fill(entry, asOf));
                    }
                }
            });
        }
        CompletableFuture<?> stored = store.together(fills, Supplier::get);
        for (Computed.Put put : loaded.puts()) {
            Collected excused =
                    Admission.excuse(collected, put.key(), put.value().value(), put.policy());
            KeyInCache key = keyFor(put.key(), put.value(), excused);
            Entry entry = key == null ? null : draft(key, put.value(), put.policy(), excused);
            stored = CompletableFuture.allOf(
                    stored, Objects.requireNonNull(overwrite).put(key == null ? put.key() : key, entry, collected));
        }
        return refusals.isEmpty() ? stored : stored.thenRun(() -> refusals.forEach(Runnable::run));
    }

    /** Returns the key to store a value under, or null if it is not to be cached. */
    private @Nullable KeyInCache keyFor(KeyInCache key, Computed.Value value, Collected collected) {
        CacheCore cache = key.cache();
        if (!value.storeUnder().contains(key)) {
            return notStored(cache, value.otherwise());

        } else if (value.value() == null && !cache.settings().cacheNullValues()) {
            return notStored(cache, NotStored.NULL_VALUE);
        }
        return Admission.admit(
                key,
                collected,
                flow.loader().nameIn(cache),
                part -> flow.loader().adopt(part, cache));
    }

    private static @Nullable KeyInCache notStored(CacheCore cache, NotStored reason) {
        cache.counters().count(reason);
        return null;
    }

    /** Returns the entry for a value, or null if it cannot be stored. */
    private @Nullable Entry draft(KeyInCache key, Computed.Value value, EntryPolicy policy, Collected collected) {
        try {
            return key.cache().writer().draft(key, value.value(), value.tags(), collected, policy);
        } catch (UnstorableValueException reason) {
            key.cache().counters().count(NotStored.UNSTORABLE);
            refusals.add(() -> flow.loader().refused(key, value.value(), reason));
            return null;
        }
    }

    private CompletableFuture<?> fail(Throwable failure, Collected excused) {
        FailureKind kind = flows.kindOf(failure, call);
        InFlightLoad.Ending ending = switch (kind) {
            case CANCELLATION -> NoValue.GAVE_UP;
            case DENIAL -> NoValue.PRIVATE;
            default ->
                new InFlightLoad.Failure(
                        failure,
                        flow.loader().method(),
                        permits.stream().map(permit -> permit.key.key()).toList());
        };
        for (LoadPermit permit : permits) {
            permit.key.cache().counters().count(NotStored.EXCEPTION);
            permit.release(Admission.sharesFailure(permit.key, excused) ? ending : NoValue.PRIVATE);
        }
        return new FailureFallback(store, flow, failure, kind).cover(missing);
    }
}
