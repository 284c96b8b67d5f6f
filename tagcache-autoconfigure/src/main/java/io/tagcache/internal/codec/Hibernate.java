package io.tagcache.internal.codec;

import static org.hibernate.Hibernate.isInitialized;
import static org.hibernate.Hibernate.isPropertyInitialized;
import static org.hibernate.Hibernate.unproxy;

import java.lang.reflect.Field;

/** Reads Hibernate's lazy objects without loading them. Hibernate is optional: the tests of classes and fields run without it. */
final class Hibernate {

    private Hibernate() {}

    static boolean isProxy(Class<?> type) {
        return Shapes.inherits(type, "org.hibernate.proxy.HibernateProxy")
                || Shapes.inherits(type, "org.hibernate.collection.spi.PersistentCollection");
    }

    /** Whether bytecode enhancement made an entity's own fields lazy. */
    static boolean isEnhanced(Class<?> type) {
        return Shapes.inherits(type, "org.hibernate.engine.spi.PersistentAttributeInterceptable");
    }

    /** Whether enhancement added the field, to tie an entity to its session. */
    static boolean isBookkeeping(Field field) {
        return field.getName().startsWith("$$_hibernate_");
    }

    /** Returns the plain object behind a proxy or a collection, or an {@link UnloadedAssociation}. */
    static Object unwrap(Object proxy) {
        if (!isInitialized(proxy)) {
            return UnloadedShape.describe(proxy);
        }
        Object target = unproxy(proxy);
        return target.getClass() == proxy.getClass() ? ViewOrProxyShape.copyOfView(proxy) : target;
    }

    static void requireLoaded(Object entity, Field[] fields) {
        if (!isInitialized(entity)) {
            throw UnloadedAssociation.refusal();
        }
        for (Field field : fields) {
            if (!isPropertyInitialized(entity, field.getName())) {
                throw UnloadedAssociation.refusal().in(field);
            }
        }
    }
}
