package io.tagcache.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** Compiles releases of an application whose one class, {@code shop.v2.Item}, changes between them. */
public final class Releases {

    private Releases() {}

    /** Returns a new item of a class with these members, which has a class loader of its own. */
    public static Object item(Path directory, String members) throws IOException, ReflectiveOperationException {
        Path classes = Files.createTempDirectory(directory, "release");
        Path source = Files.writeString(
                classes.resolve("Item.java"),
                "package shop.v2; import java.util.*; public class Item { " + members + " }");
        String[] arguments = {"-proc:none", "-encoding", "UTF-8", "-cp", "" + classes, "-d", "" + classes, "" + source};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
        ClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, Releases.class.getClassLoader());
        return loader.loadClass("shop.v2.Item").getConstructor().newInstance();
    }
}
