package io.tagcache.internal.integration.security;

import io.tagcache.internal.core.dependencies.Load;
import io.tagcache.internal.core.scopes.ScopeSource;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.util.ClassUtils;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** The user that {@link ReactiveSecurityContextHolder} finds in a subscriber's context. It works without Spring Security. */
public final class SubscriberUser {

    public static final String NAME = "the subscriber's user";

    /** It has a value only while {@link #whileKeysAreMade} runs, since the user is a publisher, and not on any thread. */
    public static final ScopeSource SOURCE = new ScopeSource(NAME, SubscriberUser::current);

    private static final boolean SECURITY = ClassUtils.isPresent(
            "org.springframework.security.core.context.SecurityContext", SubscriberUser.class.getClassLoader());

    private static final ThreadLocal<@Nullable SubscriberUser> CURRENT = new ThreadLocal<>();

    private final Supplier<@Nullable Object> id;

    private SubscriberUser(Supplier<@Nullable Object> id) {
        this.id = id;
    }

    /** Returns a context in which whoever subscribes to the user tells the load in its own context. */
    public static Context watchIn(Context context) {
        return SECURITY ? Watched.in(context) : context;
    }

    /** Waits for each subscriber's user, and then goes on with the publisher that the function gives. */
    public static Flux<Object> resolve(Function<SubscriberUser, Publisher<Object>> then) {
        return Watched.user().flatMapMany(then);
    }

    /** Runs code for which {@link #SOURCE} gives this user. */
    public <T> T whileKeysAreMade(Supplier<T> code) {
        SubscriberUser outer = CURRENT.get();
        CURRENT.set(this);
        try {
            return code.get();
        } finally {
            CURRENT.set(outer);
        }
    }

    private static @Nullable Object current() {
        SubscriberUser user = CURRENT.get();
        return user == null ? ScopeSource.ABSENT : user.id.get();
    }

    /** Takes the place of the context's user, also if there is none: finding nobody is a read too. */
    private static final class Watched extends Mono<SecurityContext> {

        private final Mono<SecurityContext> user;

        private Watched(Mono<SecurityContext> user) {
            this.user = user;
        }

        static Context in(Context context) {
            Object user = context.getOrDefault(SecurityContext.class, Mono.empty());
            return user instanceof Mono<?> own && !(user instanceof Watched)
                    ? context.put(SecurityContext.class, new Watched(own.cast(SecurityContext.class)))
                    : context;
        }

        static Mono<SubscriberUser> user() {
            return ReactiveSecurityContextHolder.getContext()
                    .map(Optional::of)
                    .defaultIfEmpty(Optional.empty())
                    .map(context -> new SubscriberUser(() -> Users.idOf(context.orElse(null))));
        }

        @Override
        public void subscribe(CoreSubscriber<? super SecurityContext> subscriber) {
            Load load = subscriber.currentContext().getOrDefault(Load.class, null);
            (load == null
                            ? user
                            : user.doOnSuccess(context -> ThreadUser.report(load, NAME, context))
                                    .doOnError(unknown -> load.spoil()))
                    .subscribe(subscriber);
        }
    }
}
