package io.tagcache.jdbc.internal.proxy;

/** Marks the JDBC objects of this package, so that a data source that wraps another does not follow them twice. */
public interface Followed {}
