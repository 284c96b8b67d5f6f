package io.tagcache;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayeringTest {

    /** From the top down. The public types, in the root package and in {@code annotation}, are open to all. */
    private static final List<String> LAYERS = List.of(
            "autoconfigure",
            "internal.actuate",
            "internal.aspect",
            "internal.integration",
            "internal.core",
            "internal.transaction",
            "internal.near",
            "internal.redis",
            "internal.store",
            "internal.codec",
            "internal.startup");

    /** The parts of the core from the top down, below its manager. */
    private static final List<String> CORE_LAYERS = Stream.of(
                    "verification", "loading", "entries", "evicting", "calls", "dependencies", "scopes")
            .map(part -> "internal.core." + part)
            .toList();

    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .importUrl(TagCache.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void noPackageImportsOneAboveIt() {
        checkOrder(LAYERS);
    }

    @Test
    void noPartOfTheCoreImportsOneAboveItOrTheManager() {
        checkOrder(CORE_LAYERS);
        noClasses()
                .that()
                .resideInAPackage("io.tagcache.internal.core.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.tagcache.internal.core")
                .check(LIBRARY);
    }

    private static void checkOrder(List<String> layers) {
        for (int layer = 1; layer < layers.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(layers.subList(layer, layer + 1)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(layers.subList(0, layer)))
                    .allowEmptyShould(true)
                    .check(LIBRARY);
        }
    }

    @Test
    void noPartOfTheRedisStoreImportsOneAboveItOrTheStore() {
        checkOrder(Stream.of("membership", "garbage", "entries", "outage", "log", "batching", "connection")
                .map(part -> "internal.redis." + part)
                .toList());
        noClasses()
                .that()
                .resideInAPackage("io.tagcache.internal.redis.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.tagcache.internal.redis")
                .check(LIBRARY);
    }

    @Test
    void everyClassIsInALayerOrPublic() {
        classes()
                .that()
                .resideOutsideOfPackages("io.tagcache", "io.tagcache.annotation")
                .should()
                .resideInAnyPackage(packages(LAYERS))
                .check(LIBRARY);
    }

    @Test
    void onlyTheRedisPackageAndItsWiringKnowLettuce() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(List.of("internal.redis", "autoconfigure")))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.lettuce..")
                .check(LIBRARY);
    }

    @Test
    void nothingImportsAClassThatBoot4Moved() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(Stream.of(
                                "autoconfigure.cache",
                                "autoconfigure.data",
                                "autoconfigure.domain",
                                "autoconfigure.jdbc",
                                "autoconfigure.orm",
                                "autoconfigure.transaction",
                                "actuate.cache",
                                "actuate.health",
                                "actuate.metrics",
                                "actuate.autoconfigure.health",
                                "actuate.autoconfigure.metrics")
                        .map(name -> "org.springframework.boot." + name + "..")
                        .toArray(String[]::new))
                .check(LIBRARY);
    }

    private static String[] packages(List<String> layers) {
        return layers.stream().map(layer -> "io.tagcache." + layer + "..").toArray(String[]::new);
    }
}
