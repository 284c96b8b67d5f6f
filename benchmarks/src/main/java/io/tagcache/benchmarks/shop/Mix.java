package io.tagcache.benchmarks.shop;

import java.io.Serializable;

/**
 * The calls of one of the shop's tables.
 *
 * @param writePercent the share of the calls that write
 * @param outside whether a tenth of the writes come from {@linkplain OutsideWriter outside} the application
 */
record Mix(int writePercent, boolean outside) implements Serializable {

    @Override
    public String toString() {
        return writePercent + "% writes" + (outside ? ", a tenth of them from outside" : "");
    }
}
