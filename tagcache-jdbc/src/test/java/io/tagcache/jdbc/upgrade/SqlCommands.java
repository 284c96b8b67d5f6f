package io.tagcache.jdbc.upgrade;

import io.tagcache.TagCacheManager;
import io.tagcache.jdbc.testing.Queries;
import io.tagcache.testing.NodeProcess;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** An application that runs on both versions. A command is an action and a statement. */
record SqlCommands(Queries queries, JdbcTemplate jdbc, TransactionTemplate transactions)
        implements NodeProcess.Commands {

    @Override
    public String run(String command) {
        String[] words = command.split(" ", 2);
        return String.valueOf(
                switch (words[0]) {
                    case "read" -> queries.cached(words[1]);
                    case "hits" -> Queries.hits(queries, words[1]);
                    case "write" ->
                        transactions.execute(transaction -> {
                            jdbc.execute(words[1]);
                            return "done";
                        });
                    case "version" ->
                        TagCacheManager.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                                .getPath();
                    default -> throw new IllegalArgumentException(command);
                });
    }
}
