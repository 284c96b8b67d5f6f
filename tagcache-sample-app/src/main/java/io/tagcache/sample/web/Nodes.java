package io.tagcache.sample.web;

import java.util.List;
import org.springframework.boot.web.context.WebServerInitializedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The instances of the sample, which find each other's ports in the database that they share. */
@Component
class Nodes {

    private final JdbcClient jdbc;

    Nodes(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @EventListener
    void register(WebServerInitializedEvent event) {
        jdbc.sql("insert into node (number, port) select count(*) + 1, ? from node")
                .param(event.getWebServer().getPort())
                .update();
    }

    List<Node> all() {
        return jdbc.sql("select number, port from node order by number")
                .query(Node.class)
                .list();
    }

    public record Node(int number, int port) {}
}
