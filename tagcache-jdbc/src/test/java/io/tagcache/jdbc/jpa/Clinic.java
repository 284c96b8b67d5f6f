package io.tagcache.jdbc.jpa;

import io.tagcache.annotation.CacheTagged;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.transaction.annotation.Transactional;

/** A service with no tag and no eviction written. */
class Clinic {

    enum Read {
        NAME,
        OWNER_WITH_PETS,
        PET,
        PETS_BY_QUERY,
        VISITS,
        NATIVE_JOIN,
        SEARCH
    }

    enum Write {
        MERGE,
        RENAME,
        ADD_PET,
        ADD_VISITS,
        REMOVE_ORPHAN,
        CHANGE_PHONES,
        REMOVE_OWNER,
        RENAME_ALL_IN_A_BATCH,
        BULK_UPDATE,
        BULK_DELETE,
        NATIVE_UPDATE
    }

    private final AtomicInteger loads = new AtomicInteger();

    @PersistenceContext
    private EntityManager entities;

    public int loads() {
        return loads.get();
    }

    @CacheTagged
    @Transactional(readOnly = true)
    public String cached(Read read, long id) {
        loads.incrementAndGet();
        return uncached(read, id);
    }

    @Transactional(readOnly = true)
    public String uncached(Read read, long id) {
        return String.valueOf(
                switch (read) {
                    case NAME -> {
                        Owner owner = entities.find(Owner.class, id);
                        yield owner == null ? null : owner.getName();
                    }
                    case OWNER_WITH_PETS -> {
                        Owner owner = entities.find(Owner.class, id);
                        yield owner == null
                                ? null
                                : List.of(
                                        owner.getName(),
                                        new TreeSet<>(owner.getPhones()),
                                        owner.getPets().stream()
                                                .map(pet -> pet.name)
                                                .sorted()
                                                .toList());
                    }
                    case PET -> {
                        Pet pet = entities.find(Pet.class, id);
                        yield pet == null ? null : pet.name + pet.owner.getName();
                    }
                    case PETS_BY_QUERY -> query("select p.name from Pet p where p.owner.id = :id order by p.name", id);
                    case VISITS -> query("select count(v) from Visit v where v.id > :id", id);
                    case SEARCH ->
                        query("select o.name from Owner o where o.name like 'n%' and o.id <> :id order by o.id", id);
                    case NATIVE_JOIN ->
                        entities.createNativeQuery(
                                        "select count(*) from owner o join pet p on p.owner_id = o.id where o.id = ?")
                                .setParameter(1, id)
                                .getResultList();
                });
    }

    private List<?> query(String jpql, long id) {
        return entities.createQuery(jpql).setParameter("id", id).getResultList();
    }

    @Transactional
    public void write(Write write, long id, String name) {
        Owner owner = entities.find(Owner.class, id);
        if (owner == null) {
            insert(id, name);
            return;
        }
        switch (write) {
            case ADD_PET -> {
                Pet pet = new Pet();
                pet.name = name;
                pet.owner = owner;
                owner.getPets().add(pet);
            }
            case MERGE -> entities.merge(owner(id, name));
            case RENAME -> owner.setName(name);
            case ADD_VISITS ->
                owner.getPets().stream().filter(entities::contains).forEach(pet -> {
                    Visit visit = new Visit();
                    visit.pet = pet;
                    entities.persist(visit);
                });
            case REMOVE_ORPHAN -> owner.getPets().removeIf(pet -> pet.name.hashCode() % 2 == 0);
            case CHANGE_PHONES -> owner.getPhones().add(name);
            case REMOVE_OWNER -> entities.remove(owner);
            case RENAME_ALL_IN_A_BATCH ->
                entities.createQuery("from Owner", Owner.class).getResultList().forEach(each -> each.setName(name));
            case BULK_UPDATE -> change("update Pet p set p.name = '" + name + "' where p.owner.id = :id", id);
            case BULK_DELETE -> change("delete from Visit v where v.pet.id = :id", id);
            case NATIVE_UPDATE ->
                entities.createNativeQuery("update owner set name = ? where id = ?")
                        .setParameter(1, name)
                        .setParameter(2, id)
                        .executeUpdate();
        }
    }

    public void insert(long id, String name) {
        entities.persist(owner(id, name));
    }

    private void change(String jpql, long id) {
        entities.createQuery(jpql).setParameter("id", id).executeUpdate();
    }

    private static Owner owner(long id, String name) {
        Owner owner = new Owner();
        owner.id = id;
        owner.name = name;
        return owner;
    }
}
