package io.tagcache.internal.core;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tagcache.internal.core.calls.CallContext;
import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.entries.NotStored;
import io.tagcache.internal.core.loading.Computed;
import io.tagcache.internal.core.loading.Loader;
import io.tagcache.internal.core.loading.ReadRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The loader of a programmatic call.
 *
 * @param derived gives the values their derived tags
 * @param method the kind of call, since each wraps a failure in its own way
 * @param async whether the function may give its future before the values are loaded
 * @param wanted the request's values
 * @param function gives a future of the values at the missing positions
 */
record FunctionLoader(
        DerivedTags derived,
        Object method,
        boolean async,
        List<ReadRequest.Wanted> wanted,
        Function<List<Integer>, CompletableFuture<? extends List<?>>> function)
        implements Loader {

    @Override
    public CompletableFuture<Computed> load(List<Integer> missing, Load load, CallContext call) {
        derived.beforeMethod(
                load,
                missing.stream()
                        .flatMap(position -> wanted.get(position).tags().stream())
                        .toList());
        return run(missing, load, call).thenApply(loaded -> {
            derived.endLoad(load, loaded, true);
            return loaded;
        });
    }

    private CompletableFuture<Computed> run(List<Integer> missing, Load load, CallContext call) {
        CompletableFuture<? extends List<?>> result;
        if (async) {
            load.goAsync(false, false);
        }
        try {
            result = load.call(() -> function.apply(missing));
        } catch (Throwable thrown) {
            return completedFuture(describe(missing, null, thrown));
        }
        return call.resumeAfterMethod(result.handle(
                (values, error) -> describe(missing, values, error == null ? null : CallContext.unwrap(error))));
    }

    @Override
    public String nameIn(CacheCore cache) {
        return "A loader of " + cache.scopes().title();
    }

    @Override
    public boolean adopt(String part, CacheCore cache) {
        return cache.scopes().adoptForLoaders(part);
    }

    private Computed describe(List<Integer> missing, @Nullable List<?> values, @Nullable Throwable failure) {
        List<Computed.Value> loaded = new ArrayList<>(missing.size());
        for (int position : missing) {
            ReadRequest.Wanted one = wanted.get(position);
            loaded.add(new Computed.Value(
                    values == null ? null : values.get(loaded.size()), one.tags(), one.keys(), NotStored.UNLESS));
        }
        return new Computed(loaded, List.of(), failure);
    }
}
