package io.tagcache.jdbc.testing;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.objectstore.VolatileStore;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import com.arjuna.ats.jdbc.TransactionalDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.xa.PGXADataSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.transaction.jta.JtaTransactionManager;

/** Wires Spring's JTA to Narayana and its transactional driver, as Narayana's starter does. */
@Configuration(proxyBeanMethods = false)
public class Narayana {

    static {
        // Narayana's defaults would write a log to the working directory, and listen on ports.
        String store = VolatileStore.class.getName();
        arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreType(store);
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementationClassName(UuidProcessId.class.getName());
    }

    @Bean
    JtaTransactionManager transactionManager() {
        JtaTransactionManager manager = new JtaTransactionManager(
                com.arjuna.ats.jta.UserTransaction.userTransaction(),
                com.arjuna.ats.jta.TransactionManager.transactionManager());
        manager.setTransactionSynchronizationRegistry(new TransactionSynchronizationRegistryImple());
        return manager;
    }

    @Bean
    DataSource dataSource(Environment environment) throws SQLException {
        return new Enlisting(driversOwn(environment.getRequiredProperty("spring.datasource.url")));
    }

    private static XADataSource driversOwn(String url) throws SQLException {
        if (url.startsWith("jdbc:mariadb:")) {
            return new MariaDbDataSource(url);
        }
        if (url.startsWith("jdbc:postgresql:")) {
            PGXADataSource postgresql = new PGXADataSource();
            postgresql.setUrl(url);
            return postgresql;
        }
        JdbcDataSource h2 = new JdbcDataSource();
        h2.setURL(url);
        h2.setUser("sa");
        return h2;
    }

    /** Its connections join the thread's JTA transaction, if there is one. */
    static class Enlisting extends AbstractDataSource {

        private final XADataSource target;

        Enlisting(XADataSource target) {
            this.target = target;
        }

        @Override
        public Connection getConnection() throws SQLException {
            Properties properties = new Properties();
            properties.put(TransactionalDriver.XADataSource, target);
            // Narayana has one pool for the whole JVM.
            properties.put(TransactionalDriver.maxConnections, "1000");
            return new TransactionalDriver().connect(TransactionalDriver.arjunaDriver, properties);
        }

        @Override
        public Connection getConnection(String user, String password) throws SQLException {
            return getConnection();
        }
    }
}
