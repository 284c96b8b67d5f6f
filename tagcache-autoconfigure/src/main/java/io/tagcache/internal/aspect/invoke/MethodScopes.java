package io.tagcache.internal.aspect.invoke;

import io.tagcache.internal.aspect.expression.AmbientPart;
import io.tagcache.internal.aspect.expression.ExpressionRoot;
import io.tagcache.internal.core.entries.CacheCore;
import io.tagcache.internal.core.scopes.AdoptedScopes;
import io.tagcache.internal.core.scopes.CacheScopes;
import io.tagcache.internal.integration.security.SubscriberUser;
import io.tagcache.internal.store.EntryKey;
import io.tagcache.internal.store.Scope;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out the scope of one method's keys, from its cache's scopes and the ambient parts of its tags and its key. */
public final class MethodScopes {

    /** The value of an ambient part that throws, as one that gives the user may when nobody is signed in. */
    private enum Unavailable {
        UNAVAILABLE
    }

    private final String method;
    private final boolean scoped;
    private final List<AmbientPart> ofTags;
    private final Function<String, @Nullable AmbientPart> known;

    /** The parts that the method has turned out to depend on, through the cached methods that it calls. */
    private final CopyOnWriteArrayList<AmbientPart> adopted = new CopyOnWriteArrayList<>();

    private final AdoptedScopes users;

    private volatile boolean followsCache;

    /**
     * Creates the scopes of a method.
     *
     * @param method its name, for messages
     * @param scoped false if it has one entry for all callers
     * @param tags its tags
     * @param known finds another method's ambient part by name, if any method can evaluate it
     */
    public MethodScopes(
            String method, boolean scoped, TagTemplates tags, Function<String, @Nullable AmbientPart> known) {
        this.method = method;
        this.scoped = scoped;
        this.ofTags = tags.ambientParts();
        this.known = known;
        this.users = new AdoptedScopes(method);
        this.followsCache = scoped && ofTags.isEmpty();
    }

    String method() {
        return method;
    }

    /** {@return whether the method's keys are, so far, in the scope that {@code Cache} would use} */
    boolean followsCache() {
        return followsCache;
    }

    /** {@return the key of a method that {@linkplain #followsCache follows its cache}} */
    EntryKey keyIn(CacheCore cache, Object key) {
        return cache.scopes().keys(method).key(key);
    }

    /** {@return whether the operation's keys or the method's tags may depend on who calls} */
    boolean dependOnCaller(BoundOperation bound) {
        if (!bound.operation().kind().stores()) {
            return false;
        } else if (!ofTags.isEmpty()
                || !users.isEmpty()
                || !bound.operation().ambientParts().isEmpty()) {
            return true;
        }
        for (var cache : bound.root().getCaches()) {
            if (Operation.coreOf(cache).scopes().varies()) {
                return true;
            }
        }
        return false;
    }

    boolean hasSubscribersUser() {
        return users.has(SubscriberUser.NAME);
    }

    /** {@return a root whose tags see the ambient parts as they are on this thread, wherever they are evaluated} */
    ExpressionRoot capture(ExpressionRoot root) {
        return root.capturing(ofTags);
    }

    /** {@return the scope of an operation's key, for the calling thread} */
    Scope read(Operation operation, ExpressionRoot root, CacheCore cache) {
        CacheScopes scopes = cache.scopes();
        Scope scope = scoped ? scopes.current(method) : scopes.shared().readBy(method);
        for (AmbientPart part : operation.ambientParts()) {
            scope = scope.withPartOfKey(partOf(part, root));
        }
        return scoped && scopes.isEnabled() ? users.addTo(add(add(scope, ofTags, root), adopted, root)) : scope;
    }

    /** {@return what the tags alone say about the caller, for a call that has no key} */
    Scope readTags(ExpressionRoot root) {
        return scoped ? add(Scope.NONE.readBy(method), ofTags, root) : Scope.NONE;
    }

    /**
     * Returns the scope of a subscriber. If that lacks what the thread that called the method had, the method may still find
     * it in the subscriber's context, so it is not known whose the result is.
     */
    Scope readForSubscriber(Operation operation, ExpressionRoot root, CacheCore cache, Scope ofCaller) {
        Scope scope = read(operation, root, cache);
        for (Scope.Part part : ofCaller.varying()) {
            if (isPresent(part) && !isPresent(scope.find(part.name()))) {
                return scope.with(Scope.Part.unknown("of the subscriber", "lacks " + part.name()));
            }
        }
        return scope;
    }

    private static boolean isPresent(Scope.@Nullable Part part) {
        return part != null && part.value() != null && part.value() != Unavailable.UNAVAILABLE;
    }

    /** {@return whether this thread is in the scope that was read earlier, perhaps on another} */
    boolean isCurrent(Scope earlier, Operation operation, ExpressionRoot root, CacheCore cache) {
        List<Scope.Part> now = read(operation, capture(root), cache).varying();
        // A subscriber's user is in its context, which goes wherever the method does.
        return earlier.varying().stream()
                        .allMatch(part -> now.contains(part) || part.name().equals(SubscriberUser.NAME))
                && (now.size() == earlier.varying().size() || !adopted.isEmpty() || !users.isEmpty());
    }

    /** Makes the user, or another method's ambient part, a part of this one's keys from now on, and returns whether it could. */
    boolean adopt(String name, CacheCore cache) {
        if (scoped && users.adopt(name, cache.scopes())) {
            followsCache = false;
            return true;
        }
        AmbientPart part = scoped && cache.scopes().isEnabled() ? known.apply(name) : null;
        if (part != null) {
            cache.scopes().markMixed();
            adopted.addIfAbsent(part);
            followsCache = false;
        }
        return part != null;
    }

    private static Scope add(Scope scope, List<AmbientPart> parts, ExpressionRoot root) {
        Scope all = scope;
        for (int i = 0; i < parts.size(); i++) {
            AmbientPart part = parts.get(i);
            all = all.find(part.name()) == null ? all.with(partOf(part, root)) : all;
        }
        return all;
    }

    private static Scope.Part partOf(AmbientPart part, ExpressionRoot root) {
        Object value = part.valueIn(root);
        return Scope.Part.of(part.name(), value instanceof AmbientPart.Failure ? Unavailable.UNAVAILABLE : value);
    }
}
