package io.tagcache.jdbc;

import io.tagcache.jdbc.testing.Database;
import io.tagcache.jdbc.testing.Shop;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Statements on the {@link Shop}, made from templates. In those, {@code :k} is a key, {@code :n} a new name, {@code :e} an
 * address, {@code :u} a UUID and {@code :c} a code. A template that starts with some of the letters H, P and M and a bar is
 * for those databases only.
 */
final class RandomSql {

    private static final int KEYS = 5;
    private static final Pattern HOLE = Pattern.compile(":[knecu]\\b");

    private static final String READS = """
            select * from owner where id = :k
            HP|select name from OWNER o where :k = o.ID and name is not null
            select * from owner where id in (:k, :k)
            select * from owner where id = :k or id = :k
            select * from owner where name <> 'x' and id in (:k) or email = :e
            select * from owner where not id = :k
            select * from owner where id not in (:k)
            select * from owner where id > :k
            select count(*) from owner where id = :k
            select count(*) from owner
            select * from owner where email = :e
            select o.name, p.name from owner o left join pet p on p.owner_id = o.id where o.id = :k
            select o.name, p.name from owner o join pet p on p.owner_id = o.id where o.id in (:k, :k)
            select o.name, p.name from owner o right join pet p on p.owner_id = o.id where p.id = :k
            select o.name, p.name from owner o left join pet p on p.owner_id = o.id and o.id = :k
            select a.name, b.name from owner a, owner b where a.id = :k and b.id = a.id + 1
            select name, (select max(name) from owner) from owner where id = :k
            select name from owner o where id = :k and exists (select 1 from pet where owner_id = o.id)
            select name from owner order by (select max(name) from pet where owner_id = owner.id), id limit 1
            select coalesce((select name from tree where id = :k), 'none')
            select name from owner where id = :k union select name from pet
            with mine as (select * from pet where owner_id = :k) select name from mine
            PM|with owner as (select id, name from tree) select * from owner where id = :k
            with recursive up(id, parent) as (select id, parent from tree where id = 4 union all select t.id, t.parent from tree t join up on t.id = up.parent) select id from up
            select * from (select * from pet) p where id = :k
            select * from pet where id = :k
            select * from visit where id = :k
            select * from visit where pet_id = :k
            select * from tree where id = :k
            select * from "Order" where "Id" = :k
            select * from link where a = :k and b = :k
            select * from link where a = :k
            select * from token where id = :u
            select * from code where id = :c
            select * from tally where id = 1
            select * from tally where id = 2
            select * from archive.owner where id = :k
            select * from archive.visit where pet_id = :k
            select * from owner_pets where id = :k
            select owner_name(:k)
            P|select name from owner where id = any (array[:k, :k])
            P|select * from link o (b, a) where a = :k and b = :k
            P|select exists(table code)
            M|select * from owner where id = :k and name = 'x' || email is not null
            M|select * from owner where id > 0 # and id = 1
            M|select * from owner where id = 1 /*! or id = 2 */
            """;

    private static final String WRITES = """
            insert into owner (id, name, email) values (:k, :n, :e)
            insert into owner (id, name) values (:k, :n)
            insert into owner (id, name) values (:k, :n), (:k, :n)
            update owner set name = :n where id = :k
            HP|update Owner o set name = :n where o.id in (:k, :k)
            update owner set name = :n where id = :k or id = :k
            update owner set name = :n where email = :e
            update owner set id = :k where id = :k
            update owner set name = :n where id in (select owner_id from pet)
            delete from owner where id = :k
            insert into pet (name, owner_id) values (:n, :k)
            insert into pet (id, name, owner_id) values (:k, :n, :k)
            insert into pet (id, name, owner_id) select id, name, id from owner where id = :k
            update pet set name = :n where owner_id = :k
            update pet set owner_id = :k where id = :k
            delete from pet where id = :k
            insert into visit values (:k, :k)
            update visit set pet_id = :k where id = :k
            insert into tree (id, name) values (:k, :n)
            update tree set parent = id - 1, name = :n where id = :k
            delete from tree where id = :k
            insert into "Order" values (:k, :n)
            update "Order" set name = :n where "Id" = :k
            insert into link values (:k, :k, :n)
            update link set name = :n where b = :k and a = :k
            delete from link where a = :k
            insert into token values (:u, :n)
            update token set name = :n where id = :u
            insert into code values (:c, :n)
            update code set name = :n where id = :c
            insert into archive.owner values (:k, :n)
            update archive.owner set name = :n where id = :k
            insert into archive.visit values (:k, :k)
            update archive.visit set id = :k where pet_id = :k
            P|insert into owner values (:k, :n, :e) on conflict (email) do update set name = excluded.name
            P|insert into owner (id, name) values (:k, :n) on conflict do nothing
            P|update owner set name = :n where id = :k returning *
            P|with gone as (delete from tree where id = :k returning id) select * from gone
            P|with moved as (delete from pet where id = :k returning *) update owner set name = :n where id = :k
            P|update pet set name = :n from owner o where o.id = pet.owner_id and o.id = :k
            P|delete from visit v using pet p where p.id = v.pet_id and p.id = :k
            HP|merge into tree t using owner o on t.id = o.id when matched then update set name = o.name when not matched then insert (id, name) values (o.id, o.name)
            M|insert into owner values (:k, :n, :e) on duplicate key update name = values(name)
            M|replace into owner values (:k, :n, :e)
            M|update owner o join pet p on p.owner_id = o.id set p.name = :n where o.id = :k
            M|delete p from owner o join pet p on p.owner_id = o.id where o.id = :k
            M|delete o from owner o where o.id = :k
            PM|delete from pet where id = :k returning name
            """;

    private static final String COARSE_WRITES = """
            insert into audited values (:k, :n)
            update audited set name = :n
            call bump_all()
            select bump()
            update owner set name = :n; update tree set name = 'both'
            H|merge into owner (id, name) key (id) values (:k, :n)
            H|select * from final table (update owner set name = :n)
            P|do $$ begin update owner set name = name || '.' where length(name) < 30; end $$
            M|update owner_pets set name = :n
            """;

    private final Database database;
    private final Random random;
    private final List<String> reads;
    private final List<String> writes;
    private final List<String> coarseWrites;
    private boolean hasTrigger;
    private int names;

    RandomSql(Database database, Random random) {
        this.database = database;
        this.random = random;
        this.reads = templates(READS);
        this.writes = templates(WRITES);
        this.coarseWrites = templates(COARSE_WRITES);
    }

    private List<String> templates(String lines) {
        String letter = database.name().substring(0, 1);
        return lines.lines()
                .filter(line -> !line.matches("[HPM]+\\|.*") || line.matches("[HPM]*" + letter + "[HPM]*\\|.*"))
                .map(line -> database.quoted(line.replaceFirst("^[HPM]+\\|", "")))
                .toList();
    }

    /** Returns up to that many queries from each template. A third of them have literals. */
    List<Sql> reads(int each) {
        List<Sql> all = new ArrayList<>();
        for (String template : reads) {
            for (int i = 0; i < each; i++) {
                all.add(fill(template, all.size() % 3 == 2));
            }
        }
        return all.stream().distinct().toList();
    }

    /** Returns some runs of one write, which have the same text unless they have literals. */
    List<Sql> writes(int count, boolean literals) {
        List<String> from = random.nextInt(25) == 0 ? coarseWrites : writes;
        String template = from.get(random.nextInt(from.size()));
        List<Sql> runs = new ArrayList<>();
        // PostgreSQL's driver cannot batch a text of several statements.
        int wanted = template.contains(";") ? 1 : count;
        while (runs.size() < wanted) {
            runs.add(fill(template, literals));
        }
        return runs;
    }

    String ddl() {
        return switch (random.nextInt(4)) {
            case 0 -> "truncate table visit";
            case 1 ->
                "create or replace view owner_pets as select o.id, o.name, p.name as pet from owner o "
                        + (random.nextBoolean() ? "left " : "") + "join pet p on p.owner_id = o.id";
            default -> {
                hasTrigger = !hasTrigger;
                yield hasTrigger ? Shop.addTrigger(database, "tree") : Shop.dropTrigger(database, "tree");
            }
        };
    }

    private Sql fill(String template, boolean literals) {
        List<Object> parameters = new ArrayList<>();
        String text = HOLE.matcher(template).replaceAll(hole -> {
            Object value = value(hole.group().charAt(1));
            if (literals) {
                return Matcher.quoteReplacement(value instanceof Number ? value.toString() : "'" + value + "'");
            }
            parameters.add(value);
            return "?";
        });
        return new Sql(text, parameters);
    }

    private Object value(char kind) {
        int key = 1 + random.nextInt(KEYS);
        return switch (kind) {
            case 'k' -> key;
            case 'e' -> key + "@example.org";
            case 'u' -> UUID.nameUUIDFromBytes(new byte[] {(byte) (key % 2)});
            // MariaDB takes these for one key.
            case 'c' -> random.nextBoolean() ? "a" : "A";
            default -> "name" + ++names;
        };
    }

    record Sql(String text, List<Object> parameters) {}
}
