package io.tagcache.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Caches a method's result under tags, so that {@link EvictTags} can evict it.
 *
 * <p>Alone, it caches the method. Beside {@code @Cacheable}, {@code @CachePut} or {@code @Caching} it gives its tags
 * and {@link #ttl} to their entries. On a class, its tags are added to every cached method of the class. A cached value
 * also has the tags of every cached value that its method read.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface CacheTagged {

    /** {@return the same as {@link #tags}} */
    @AliasFor("tags")
    String[] value() default {};

    /**
     * The tags: text with SpEL holes, as in {@code "article:#{#id}"}, or SpEL if it starts with {@code '} or {@code #}.
     * A hole that is a collection or an array gives one tag for each element, and a null one gives no tag.
     *
     * @return the tags, which may be none
     */
    @AliasFor("value")
    String[] tags() default {};

    /** {@return the cache's name; by default one that is made from the bean's name and the method} */
    String cache() default "";

    /** {@return SpEL for the key; by default the key is the method and all its arguments} */
    String key() default "";

    /** {@return the time to live, such as {@code "10m"} or a placeholder; by default that of the cache} */
    String ttl() default "";

    /** {@return SpEL on the arguments; if it is false, the call bypasses the cache} */
    String condition() default "";

    /** {@return SpEL on the arguments and {@code #result}; if it is true, the result is not cached} */
    String unless() default "";

    /**
     * Names a collection argument, as in {@code "#ids"}, of a method that returns a {@code Map}. Each element is cached
     * by itself, and the method is called with the missing ones only. Tags see the element as {@code #key} and its
     * value as {@code #result}.
     *
     * @return the argument
     */
    String keys() default "";

    /**
     * With false, all callers share one entry, whatever their {@link io.tagcache.CacheScope} or the tags say. It is for
     * reference data, also if the method looks at the signed-in user. On a class, it holds for every cached method of the class.
     *
     * @return whether each scope has its own entry
     */
    boolean scoped() default true;

    /**
     * With false, the entry does not get the tags that {@code tagcache-jdbc} derives from the method's SQL. It still has
     * the tags of the cached values that the method reads. On a class, it holds for every cached method of the class.
     *
     * @return whether derived tags are added to the named ones
     */
    boolean derived() default true;

    /**
     * With false, near hits give every caller the same object, as Caffeine does. It is for large mutable values that nobody
     * changes: a change would be seen by this node's other callers. On a class, it holds for every cached method of the class.
     *
     * @return whether each near hit gets its own copy of a mutable value
     */
    boolean copy() default true;

    /**
     * The age past which one caller, across all nodes, reloads a hit on its own thread. The others are served the cached
     * value meanwhile, and so is that caller if the reload fails, unless it is denied access.
     *
     * @return the age
     */
    String refreshAfter() default "";

    /**
     * Moves the reload of {@link #refreshAfter} to another thread, so that no caller waits for it. It is for methods that
     * depend on nothing of their caller's thread but what {@code TaskDecorator} beans and context propagation carry over.
     *
     * @return whether to reload in the background
     */
    boolean refreshInBackground() default false;

    /** {@return how long past its time to live a value may stand in when the method throws, unless it was evicted} */
    String staleIfError() default "";

    /**
     * The exceptions, or causes, that {@link #staleIfError} covers; by default all. It never covers a denial or a client
     * error: Spring Security's exceptions, and those that map to a 4xx status.
     *
     * @return the types of exception
     */
    Class<? extends Exception>[] staleOn() default {};
}
