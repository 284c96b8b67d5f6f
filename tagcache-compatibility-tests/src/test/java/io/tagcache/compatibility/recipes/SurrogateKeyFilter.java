package io.tagcache.compatibility.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.CacheTags;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.util.ContentCachingResponseWrapper;

class SurrogateKeyFilter extends OncePerRequestFilter {

    /** Tomcat allows 8 KB for all headers together. */
    private static final int LONGEST_HEADER = 4000;

    /** A key is ASCII with no spaces. A recording keeps only the first 80 characters of a very long tag. */
    static List<String> keysOf(Collection<String> tags) {
        return tags.stream()
                .map(tag -> URLEncoder.encode(tag.substring(0, Math.min(80, tag.length())), UTF_8))
                .distinct()
                .toList();
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        // The body is held back, since the header must go first and a template may read until its last line.
        ContentCachingResponseWrapper held = new ContentCachingResponseWrapper(response);
        try (CacheTags.Recording read = CacheTags.record()) {
            chain.doFilter(request, held);
            String keys = String.join(" ", keysOf(read.tags()));
            if (held.getStatus() == 200 && !keys.isEmpty() && keys.length() <= LONGEST_HEADER) {
                held.setHeader("Surrogate-Key", keys);
                held.setHeader("Surrogate-Control", "max-age=3600");
            } else {
                held.setHeader("Cache-Control", "private");
            }
        }
        held.copyBodyToResponse();
    }
}
