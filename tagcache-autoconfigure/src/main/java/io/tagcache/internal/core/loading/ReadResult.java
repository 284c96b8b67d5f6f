package io.tagcache.internal.core.loading;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a {@link ReadRequest}. A failure travels as a value, since a future would wrap it, and a wrapped failure
 * could not be told from a {@code CompletionException} that the method threw.
 *
 * @param values one for each wanted value, in order; {@link CacheCore#MISS} for one that a read did not find
 * @param failure what the call fails with, in which case the values do not count
 */
public record ReadResult(
        List<@Nullable Object> values, @Nullable Throwable failure) {}
