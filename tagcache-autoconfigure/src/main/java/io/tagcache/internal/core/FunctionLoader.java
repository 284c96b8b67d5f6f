package io.tagcache.internal.core;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The loader of a programmatic call.
 *
 * @param method the kind of call, since each wraps a failure in its own way
 * @param async whether the function may give its future before the values are loaded
 * @param wanted the request's values
 * @param function gives a future of the values at the missing positions
 */
record FunctionLoader(
        Object method,
        boolean async,
        List<LoadRequest.Wanted> wanted,
        Function<List<Integer>, CompletableFuture<? extends List<?>>> function)
        implements Loader {

    @Override
    public CompletableFuture<Loaded> load(List<Integer> missing, Load load, CallContext call) {
        return run(missing, load, call).thenApply(loaded -> {
            call.engine.derived.endLoad(load, loaded, true, async);
            return loaded;
        });
    }

    private CompletableFuture<Loaded> run(List<Integer> missing, Load load, CallContext call) {
        CompletableFuture<? extends List<?>> result;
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
        return "A loader of " + cache.scopes.title;
    }

    private Loaded describe(List<Integer> missing, @Nullable List<?> values, @Nullable Throwable failure) {
        List<Loaded.Value> loaded = new ArrayList<>(missing.size());
        for (int position : missing) {
            LoadRequest.Wanted one = wanted.get(position);
            loaded.add(new Loaded.Value(
                    values == null ? null : values.get(loaded.size()), one.tags(), one.keys(), NotStored.UNLESS));
        }
        return new Loaded(loaded, List.of(), failure);
    }
}
