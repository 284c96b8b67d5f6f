package io.tagcache.sample.web;

import jakarta.validation.constraints.Pattern;
import java.util.Objects;
import org.hibernate.validator.constraints.CodePointLength;

/** A headline or a name, with its white space tidied. */
record Line(
        @CodePointLength(min = 1, max = 100, message = "Write 1 to 100 characters.")
        @Pattern(regexp = "\\P{Cc}*", message = "Leave out control characters.")
        @Pattern(regexp = "(?s)(?!" + INVISIBLE + "+$).*", message = "Write at least one visible character.")
        String text) {

    /** Spaces, format characters such as the zero-width space, marks, the Hangul fillers and the blank of Braille. */
    private static final String INVISIBLE = "[\\p{Z}\\p{Cf}\\p{M}\\u115f\\u1160\\u3164\\uffa0\\u2800]";

    Line {
        text = Objects.toString(text, "").replaceAll("(?U)\\s+", " ").strip();
    }
}
