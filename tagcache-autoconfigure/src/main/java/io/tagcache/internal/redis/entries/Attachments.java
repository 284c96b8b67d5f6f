package io.tagcache.internal.redis.entries;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagcache.internal.redis.batching.KeyLayout;
import io.tagcache.internal.redis.batching.Pipeline;
import io.tagcache.internal.redis.batching.Script;
import io.tagcache.internal.redis.batching.ScriptStep;
import io.tagcache.internal.store.Header;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The entries of a {@link Promotion} by their tags, so that a tag costs one step however many of them have it. */
final class Attachments {
    /** A tag with more entries takes several steps. */
    private static final int MOST_MEMBERS = 500;

    private static final long MOST_SLACK_MILLIS = 60_000;

    private final List<Attachment> all = new ArrayList<>();
    private final Map<String, Attachment> latestByTag = new HashMap<>();

    /** Adds an entry, and returns the attachment for each of its tags, in their order. */
    List<Attachment> add(String keyId, Header header) {
        byte[] id = keyId.getBytes(UTF_8);
        long life = EntryFormat.lifeOf(header);
        List<Attachment> own = new ArrayList<>(header.tags().size());
        for (String tag : header.tags()) {
            Attachment attachment = latestByTag.get(tag);
            if (attachment == null || attachment.size() == MOST_MEMBERS) {
                attachment = new Attachment(tag);
                latestByTag.put(tag, attachment);
                all.add(attachment);
            }
            attachment.add(id, life);
            own.add(attachment);
        }
        return own;
    }

    List<Attachment> all() {
        return all;
    }

    /** One tag, with some entries to list under it. */
    static final class Attachment {
        /** The tag's version, once the entries are listed. */
        volatile long version = Header.NO_TOKEN;

        private final String tag;
        private final List<byte[]> members = new ArrayList<>(1);
        private int packedSize;
        private long life;

        private Attachment(String tag) {
            this.tag = tag;
        }

        private void add(byte[] id, long itsLife) {
            members.add(id);
            packedSize += Integer.BYTES + id.length;
            life = Math.max(life, itsLife);
        }

        int size() {
            return members.size();
        }

        int weight() {
            return 1 + members.size() / 8;
        }

        CompletableFuture<Boolean> send(Pipeline pipeline) {
            ByteBuffer packed = ByteBuffer.allocate(packedSize);
            members.forEach(id -> packed.putInt(id.length).put(id));
            long extendedLife = life + Math.min(life / 8, MOST_SLACK_MILLIS) + 100;
            ScriptStep step = new ScriptStep(Script.ATTACH, tag, members.size(), packed.array(), life, extendedLife);
            return pipeline.run(step.on(tag, KeyLayout.VERSION, KeyLayout.SET).weighing(weight()))
                    .thenApply(reply -> {
                        version = EntryFormat.token(reply.data());
                        return true;
                    });
        }
    }
}
