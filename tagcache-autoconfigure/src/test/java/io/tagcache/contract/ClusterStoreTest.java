package io.tagcache.contract;

import io.tagcache.testing.Node;
import io.tagcache.testing.RedisCluster;

class ClusterStoreTest extends StoreContract {

    @Override
    Node.Builder store() {
        return Node.on(RedisCluster.shared());
    }
}
