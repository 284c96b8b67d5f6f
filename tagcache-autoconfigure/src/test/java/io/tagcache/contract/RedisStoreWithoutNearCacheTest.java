package io.tagcache.contract;

import io.tagcache.testing.Node;
import io.tagcache.testing.RedisServer;

class RedisStoreWithoutNearCacheTest extends StoreContract {

    @Override
    Node.Builder store() {
        return Node.on(RedisServer.shared()).properties("tagcache.near.enabled=false");
    }
}
