package io.tagcache.sample.web;

import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Size;
import java.util.Objects;

/** A headline or a name, with its white space tidied. */
record Line(
        @Size(min = 1, max = 100, message = "Write 1 to 100 characters.")
        @Pattern(regexp = "\\P{Cc}*", message = "Leave out control characters.")
        String text) {

    Line {
        text = Objects.toString(text, "").replaceAll("(?U)\\s+", " ").strip();
    }
}
