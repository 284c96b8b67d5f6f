package io.tagcache.contract;

import io.tagcache.testing.Node;

class LocalStoreTest extends StoreContract {

    @Override
    Node.Builder store() {
        return Node.local();
    }
}
