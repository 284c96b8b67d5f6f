package io.tagcache.autoconfigure;

import io.tagcache.core.DefaultTagCacheManager;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/** Tells the core when each transaction begins. Boot would do so only for the transaction managers that it builds. */
record TransactionListening(ListableBeanFactory beans, DefaultTagCacheManager manager)
        implements SmartInitializingSingleton {

    @Override
    public void afterSingletonsInstantiated() {
        beans.getBeanProvider(PlatformTransactionManager.class).forEach(transactions -> {
            if (transactions instanceof AbstractPlatformTransactionManager listenable) {
                listenable.addListener(manager.transactionListener());
            }
        });
    }
}
