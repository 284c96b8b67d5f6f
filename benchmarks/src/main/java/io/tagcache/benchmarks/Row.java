package io.tagcache.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.benchmarks.app.Contender;
import io.tagcache.benchmarks.app.Scenario;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;

/** A line of {@code rows.txt}: one piece of work, and what tagcache is compared with on it. */
record Row(String section, String name, String title, Cell own, List<Peer> peers) {

    static final String TARGETS = "Targets";

    /** Reads all rows, with {@code overrides} after the settings of each. */
    static List<Row> readAll(String overrides) throws IOException {
        List<Row> rows = new ArrayList<>();
        String section = "";
        for (String line : new ClassPathResource("rows.txt")
                .getContentAsString(UTF_8)
                .lines()
                .toList()) {
            if (line.startsWith("[")) {
                section = line.substring(1, line.indexOf(']'));
            } else if (!line.isBlank() && !line.startsWith("#")) {
                String[] fields = line.split(" *\\| *", -1);
                Scenario scenario = Scenario.parse(fields[1] + " " + overrides);
                List<Peer> peers = Arrays.stream(fields[2].split(" +", -1))
                        .map(peer -> Peer.parse(peer, scenario, rows))
                        .toList();
                rows.add(new Row(section, fields[0], fields[3], new Cell(Contender.TAGCACHE, scenario), peers));
            }
        }
        return rows;
    }

    boolean isTarget() {
        return section.equals(TARGETS);
    }

    List<Cell> cells() {
        return Stream.concat(Stream.of(own), peers.stream().map(Peer::cell)).toList();
    }

    /** One contender on one scenario: the thing that is measured, once, however many rows show it. */
    record Cell(Contender contender, Scenario scenario) {}

    /** A figure to compare with, and how many times better tagcache is to be; zero if there is no target. */
    record Peer(String title, Cell cell, double target) {

        static Peer parse(String text, Scenario scenario, List<Row> earlier) {
            String[] parts = text.split(">=", -1);
            double target = parts.length > 1 ? Double.parseDouble(parts[1]) : 0;
            for (Row row : earlier) {
                if (parts[0].equals("@" + row.name)) {
                    return new Peer("tagcache in `" + row.name + "`", row.own, target);
                }
            }
            Contender contender = Contender.named(parts[0]);
            return new Peer(contender.title(), new Cell(contender, contender.adapt(scenario)), target);
        }
    }
}
