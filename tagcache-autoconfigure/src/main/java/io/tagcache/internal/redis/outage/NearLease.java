package io.tagcache.internal.redis.outage;

import io.tagcache.internal.redis.connection.Link;
import io.tagcache.internal.redis.log.LocalNode;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Lets the near cache serve hits, for as long as heartbeats come over the link that reads may use. */
public final class NearLease {
    /** A twentieth of each lease goes unused, in case this machine's clock runs slower than the server's. */
    private static final int DRIFT_DIVISOR = 20;

    private final LocalNode self;
    private final LongSupplier confirmedFor;
    private @Nullable Link granted;

    /** The supplier gives the nanoseconds for which the servers are still known to be the primaries. */
    NearLease(LocalNode self, LongSupplier confirmedFor) {
        this.self = self;
        this.confirmedFor = confirmedFor;
    }

    synchronized void grant(Link link) {
        granted = link;
    }

    /** The lease counts from the heartbeat's request, so it ends here before it does on the server, however late the reply. */
    public synchronized void extend(Link link, long sentAt) {
        if (link == granted && self.settings.near()) {
            long length = self.settings.lease().toNanos();
            long now = System.nanoTime();
            self.follower.leaseUntil(
                    now + Math.min(sentAt - now + length - length / DRIFT_DIVISOR, confirmedFor.getAsLong()));
        }
    }

    synchronized void revoke() {
        granted = null;
        self.follower.leaseUntil(System.nanoTime());
    }
}
