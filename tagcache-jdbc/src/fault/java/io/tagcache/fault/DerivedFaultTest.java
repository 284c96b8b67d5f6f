package io.tagcache.fault;

/** The library's fault test, with its faults and its verdict, on nodes whose tags are derived from SQL. */
class DerivedFaultTest extends FaultTest {

    @Override
    Class<? extends Rows> application() {
        return DerivedRows.class;
    }
}
