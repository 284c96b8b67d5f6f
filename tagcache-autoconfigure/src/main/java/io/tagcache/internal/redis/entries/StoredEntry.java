package io.tagcache.internal.redis.entries;

import io.tagcache.internal.store.Header;
import io.tagcache.internal.store.Stamp;

/**
 * An entry as Redis has it, whether or not it is valid.
 *
 * @param id its key's id
 * @param header its header
 * @param bytes its bytes, at least up to its value
 */
@SuppressWarnings("ArrayRecordComponent") // It is neither copied nor compared.
public record StoredEntry(String id, Header header, byte[] bytes) {
    public boolean isYoung() {
        return EntryFormat.isYoung(bytes);
    }

    Stamp validAsOf() {
        return EntryFormat.validAsOf(bytes);
    }
}
