package io.tagcache.promise;

import io.tagcache.testing.Node;

/** The local store has one node, so its threads race each other. */
class PromisesOnLocalStoreTest extends Promises {

    @Override
    Node.Builder application() {
        return Node.local();
    }

    @Override
    Node startSecond(Node.Builder application) {
        return first();
    }
}
