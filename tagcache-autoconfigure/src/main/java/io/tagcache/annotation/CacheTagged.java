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

    /** {@return the age past which a hit starts one background reload across all nodes} */
    String refreshAfter() default "";

    /** {@return how long past its time to live a value may stand in when the method throws, unless it was evicted} */
    String staleIfError() default "";
}
