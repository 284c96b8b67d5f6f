package io.tagcache.autoconfigure;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The values that a duration or a size may have, written as users write them. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
@interface Range {

    String min();

    String max();

    /** Whether it is the size of something that is kept on the heap, and so must be less than that. */
    boolean onHeap() default false;
}
