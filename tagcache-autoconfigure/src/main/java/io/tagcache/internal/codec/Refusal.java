package io.tagcache.internal.codec;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** Says why an object cannot be a key or a value. The code that walks the graph adds the field that holds it. */
public final class Refusal extends RuntimeException {

    public static final String USE_PLAIN_DATA = "Return plain data, such as a record, in its place";

    private static final long serialVersionUID = 1L;

    private final String found;
    private final String fix;
    private @Nullable String field;
    private transient @Nullable Shape suspect;
    private boolean pastLimit;

    /** {@code found} is a noun phrase, and {@code fix} a sentence. Neither may quote a value. */
    public Refusal(String found, String fix) {
        super(found, null, false, false);
        this.found = found;
        this.fix = fix;
    }

    /** Refuses a value for its size, which no other shape would mend. */
    public static Refusal tooLarge(String found, String fix) {
        Refusal refusal = new Refusal(found, fix);
        refusal.pastLimit = true;
        return refusal;
    }

    public static Refusal tooLargeForHeap() {
        return tooLarge("more data than can be handled in a third of the heap", "Cache less at a time, or raise -Xmx");
    }

    public static Refusal changed(Class<?> type) {
        return new Refusal("a " + type.getName() + " from before its fields changed", USE_PLAIN_DATA);
    }

    /** Keeps only the type of any other exception, because its message may quote the value. */
    public static Refusal of(Throwable failure) {
        if (failure instanceof Refusal refusal) {
            return refusal;
        }
        if (failure instanceof StackOverflowError) {
            return new Refusal("an object graph too deep for the thread's stack", "Flatten it");
        }
        return new Refusal(
                "an object whose conversion fails with " + failure.getClass().getName(), USE_PLAIN_DATA);
    }

    /** Notes the part that was being visited. The innermost field wins. */
    public Refusal in(Shape owner, int part) {
        within(owner);
        Field[] fields = owner.fields();
        if (suspect == null
                && owner.fallback != null
                && part < fields.length
                && Modifier.isTransient(fields[part].getModifiers())) {
            suspect = owner;
        }
        return part < fields.length ? in(fields[part]) : this;
    }

    /** Notes the shape that was at work. Transient fields are given up only for what one of them holds. */
    public Refusal within(Shape owner) {
        if (suspect == null && owner.fallback != null && !owner.fallback.dropsTransients) {
            suspect = owner;
        }
        return this;
    }

    /** Returns the innermost shape at work that has a fallback, which might avoid this refusal. */
    public @Nullable Shape suspect() {
        return suspect;
    }

    public boolean isPastLimit() {
        return pastLimit;
    }

    Refusal in(Field holder) {
        if (field == null) {
            field = holder.getDeclaringClass().getName() + "." + holder.getName();
        }
        return this;
    }

    public String problem() {
        return (field == null ? "it is or holds " : "the field " + field + " holds ") + found;
    }

    public String fix() {
        return fix;
    }
}
