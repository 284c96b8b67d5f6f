package io.tagcache.internal.near.log;

/** Says whether one tag has been evicted. Its entries all share it, so evicting any number of them is one write. */
public final class Cell {

    final String tag;
    volatile boolean dead;

    /** How many entries hold this cell. It changes only while the map of cells is locked for the tag. */
    int holders;

    Cell(String tag) {
        this.tag = tag;
    }

    public String tag() {
        return tag;
    }

    public boolean isDead() {
        return dead;
    }
}
