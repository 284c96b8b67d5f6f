package io.tagcache.internal.core.loading;

import io.tagcache.StaleValueException;
import io.tagcache.internal.core.calls.CallContext;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.BinaryOperator;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** What a failed load says about other callers, and so whether they share it and whether a cached value hides it. */
enum FailureKind {

    /** The load's own caller gave up. That says nothing about the next one. */
    CANCELLATION,

    /** This caller may not have the value. Another may, so the failure is neither shared nor hidden. */
    DENIAL,

    /** The request is wrong, or what it names is gone. That is an answer, so an expired value does not replace it. */
    CLIENT_ERROR,

    /** An {@link Error} or a {@link StaleValueException}, which is never hidden. */
    FATAL,

    /** Anything else, such as a database that is down. */
    FAULT;

    /** Causes can form a cycle. */
    private static final int MOST_CAUSES = 100;

    private static final List<String> DENIALS = List.of(
            "org.springframework.security.",
            "java.lang.SecurityException",
            "jakarta.ws.rs.ForbiddenException",
            "jakarta.ws.rs.NotAuthorizedException");

    private static final List<String> CLIENT_ERRORS =
            List.of("jakarta.validation.ConstraintViolationException", "jakarta.ws.rs.ClientErrorException");

    private static final List<String> NOT_FOUND = List.of(
            "java.util.NoSuchElementException",
            "org.springframework.dao.EmptyResultDataAccessException",
            "jakarta.persistence.NoResultException");

    /** Classifies a failure by itself and its causes. Of several kinds, the one that is declared first counts. */
    static FailureKind of(Throwable failure, CallContext call, ToIntFunction<Throwable> httpStatus) {
        if (call.isCancelled() || Thread.currentThread().isInterrupted()) {
            return CANCELLATION;
        }
        return withCauses(failure)
                .map(cause -> ofOne(cause, httpStatus.applyAsInt(cause)))
                .reduce(failure instanceof Exception ? FAULT : FATAL, BinaryOperator.minBy(Comparator.naturalOrder()));
    }

    private static FailureKind ofOne(Throwable cause, int httpStatus) {
        if (cause instanceof CancellationException || cause instanceof InterruptedException) {
            return CANCELLATION;
        } else if (httpStatus == 401 || httpStatus == 403 || isAnyOf(DENIALS, cause)) {
            return DENIAL;
        } else if (cause instanceof StaleValueException) {
            return FATAL;
        }
        return httpStatus / 100 == 4 || isAnyOf(CLIENT_ERRORS, cause) ? CLIENT_ERROR : FAULT;
    }

    /** Returns whether an exception is one of the usual ways to say that what was asked for does not exist. */
    static boolean isNotFound(Throwable cause, ToIntFunction<Throwable> httpStatus) {
        int status = httpStatus.applyAsInt(cause);
        return status == 404
                || status == 410
                || isAnyOf(NOT_FOUND, cause)
                || (cause instanceof RuntimeException
                        && cause.getClass().getSimpleName().contains("NotFound"));
    }

    /** Goes by the names of classes and packages, since their libraries are optional. */
    private static boolean isAnyOf(List<String> prefixes, Throwable cause) {
        return Stream.<Class<?>>iterate(cause.getClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> prefixes.stream().anyMatch(type.getName()::startsWith));
    }

    static Stream<Throwable> withCauses(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MOST_CAUSES);
    }
}
