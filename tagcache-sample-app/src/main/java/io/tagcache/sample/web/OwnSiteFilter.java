package io.tagcache.sample.web;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** The sample has no login, so it keeps other sites that are open in the same browser away, from Actuator too. */
@Component
class OwnSiteFilter extends OncePerRequestFilter {

    /** Any other name may be one that its owner has pointed at this machine. */
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1");

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        // Browsers send an origin with every request that changes something. Tools such as curl send none.
        String origin = request.getHeader("Origin");
        if (!LOOPBACK.contains(request.getServerName())
                || (origin != null && !origin.equals("http://" + request.getHeader("Host")))) {
            response.sendError(HttpServletResponse.SC_FORBIDDEN, "The sample answers its own pages on localhost only");
            return;
        }
        response.setHeader("Content-Security-Policy", "default-src 'self'; form-action 'self'; frame-ancestors 'none'");
        chain.doFilter(request, response);
    }
}
