package io.tagcache.internal.core.verification;

import io.tagcache.UnstorableValueException;
import io.tagcache.internal.codec.ContentComparison;
import io.tagcache.internal.codec.value.UndecodableValueException;
import io.tagcache.internal.codec.value.Values;
import io.tagcache.internal.core.loading.ReadFlows;
import org.jspecify.annotations.Nullable;

/**
 * What a method gives for one value, in a form that can be compared with a hit.
 *
 * @param value the result, as a hit would give it
 * @param notFound the exception by which the method said that there is no such thing, if it did
 */
record FreshResult(@Nullable Object value, @Nullable Class<?> notFound) {

    /** Encodes and decodes a result, as its entry was. Returns null if that fails. */
    static @Nullable FreshResult of(@Nullable Object result, Values values) {
        try {
            byte[] bytes = values.encode(result);
            return new FreshResult(values.decode(bytes, 0, bytes.length), null);
        } catch (UnstorableValueException | UndecodableValueException e) {
            return null;
        }
    }

    /** Returns null unless the failure says that the data is gone. Any other failure says nothing about the entry. */
    static @Nullable FreshResult ofFailure(Throwable failure, ReadFlows flows) {
        return flows.notFoundIn(failure)
                .map(cause -> new FreshResult(null, cause.getClass()))
                .orElse(null);
    }

    /** Returns a sentence that says where this differs from an earlier result and quotes neither, or null if it does not. */
    @Nullable
    String differenceFrom(FreshResult earlier) {
        if (notFound != null) {
            return earlier.notFound != null ? null : "The method now throws " + notFound.getName() + ".";
        }
        String path = earlier.notFound != null ? "" : ContentComparison.firstDifference(earlier.value, value);
        return path == null ? null : "The first difference is at result" + path + ".";
    }
}
