package io.tagcache.sample.news;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

final class NotFoundException extends ResponseStatusException {

    private static final long serialVersionUID = 1L;

    NotFoundException(String kind, long id) {
        super(HttpStatus.NOT_FOUND, "There is no " + kind + " " + id);
    }
}
