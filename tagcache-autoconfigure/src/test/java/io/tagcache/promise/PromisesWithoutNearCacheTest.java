package io.tagcache.promise;

import io.tagcache.testing.Node;
import io.tagcache.testing.Redis;
import io.tagcache.testing.RedisServer;

class PromisesWithoutNearCacheTest extends Promises implements LostKeys {

    @Override
    public Redis redis() {
        return RedisServer.shared();
    }

    @Override
    Node.Builder application() {
        return Node.on(redis()).properties("tagcache.near.enabled=false");
    }
}
