package io.tagcache.jdbc.hierarchy;

import io.tagcache.jdbc.testing.SharedShop;
import io.tagcache.jdbc.testing.Work;
import io.tagcache.testing.Node;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.orm.jpa.SharedEntityManagerCreator;

/** Hibernate changes a joined hierarchy in bulk through a temporary table, or through a query with several writes. */
@ParameterizedClass
@MethodSource("io.tagcache.jdbc.testing.Database#chosen")
class BulkUpdateTest extends SharedShop {

    @Override
    protected void prepare(Node.Builder builder) {
        direct.batchUpdate(
                "create table animal (id int primary key, name varchar(40))",
                "create table dog (id int primary key, tricks int, foreign key (id) references animal (id))",
                "insert into animal values (1, 'Rex'), (2, 'Tom')",
                "insert into dog values (1, 0), (2, 0)");
        builder.jpa().beans(Animal.class).properties("spring.jpa.hibernate.ddl-auto=none");
    }

    private void execute(String jpql) {
        EntityManager entities =
                SharedEntityManagerCreator.createSharedEntityManager(nodes.writer.bean(EntityManagerFactory.class));
        nodes.transactions.executeWithoutResult(
                transaction -> entities.createQuery(jpql).executeUpdate());
    }

    @Test
    void itEvictsTheHierarchyAndNothingElse() {
        Work train = () -> execute("update Dog d set d.tricks = d.tricks + 1, d.name = 'Max' where d.id = 1");

        nodes.assertEvicts("select name from animal where id = 1", train);
        nodes.assertKeeps(NAME, train);
        nodes.assertEvicts("select tricks from dog where id = 1", train);
        nodes.assertKeeps(NAME, () -> execute("delete from Dog d where d.name = 'Tom'"));
        nodes.assertEvicts("select count(*) from animal", () -> execute("delete from Dog d where d.tricks > 0"));
    }

    @Entity(name = "Animal")
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Animal {

        @Id
        Integer id;

        String name;
    }

    @Entity(name = "Dog")
    static class Dog extends Animal {

        int tricks;
    }
}
