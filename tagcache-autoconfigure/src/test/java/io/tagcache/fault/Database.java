package io.tagcache.fault;

import io.tagcache.testing.Node;
import io.tagcache.testing.NodeProcess;
import io.tagcache.testing.Redis;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.h2.tools.Server;

/** An H2 server. It has a JVM of its own, since H2 reads the address to listen on only once. */
final class Database implements NodeProcess.Commands {

    /**
     * The nodes' user, who is no administrator. For one, H2 finds a connection's isolation level by listing all
     * sessions, which can fail while another session commits.
     */
    static final String USER = "app";

    static NodeProcess start(int port) {
        NodeProcess process = Node.local().beans(Database.class).fork("-Dh2.bindAddress=" + Redis.HOST);
        process.call(String.valueOf(port));
        return process;
    }

    /** A frozen node may hold a row's lock for seconds. */
    static String url(int port) {
        return "jdbc:h2:tcp://" + Redis.HOST + ":" + port + "/mem:rows;LOCK_TIMEOUT=60000";
    }

    @Override
    public String run(String port) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:rows;DB_CLOSE_DELAY=-1", "sa", "")) {
            connection
                    .createStatement()
                    .execute("create table item(id int primary key, version int) as select x, 0 from system_range(0, "
                            + Rows.ALL + "); create user " + USER + " password ''; grant all on item to " + USER);
        }
        return Server.createTcpServer("-tcpPort", port, "-tcpDaemon").start().getStatus();
    }
}
