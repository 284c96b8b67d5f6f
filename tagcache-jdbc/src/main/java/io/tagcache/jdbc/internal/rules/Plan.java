package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.SqlText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one statement reads and changes, whatever its parameters. It is immutable. */
public final class Plan {

    private final SqlText text;
    private final Analysis analysis;
    private final Effects effects;
    private volatile @Nullable String shown;

    Plan(SqlText text, Analysis analysis) {
        this.text = text;
        this.analysis = analysis;
        this.effects = analysis.effects;
    }

    public Control control() {
        return analysis.control;
    }

    /** Returns whether it takes a lock that its transaction may rely on. Every write but a plain insert does. */
    public boolean locks() {
        return effects.locks;
    }

    public boolean hasSettings() {
        return !effects.settings.isEmpty();
    }

    /** Returns the changes to its connection that may change what later queries see. */
    public List<Setting> settings(Parameters parameters) {
        List<Setting> settings = new ArrayList<>();
        for (Settings.Rule rule : effects.settings) {
            Setting setting = rule.apply(new Execution(text, parameters));
            if (setting != null) {
                settings.add(setting);
            }
        }
        return settings;
    }

    /** Returns why a value that read this cannot be cached, or null. */
    public @Nullable Doubt doubt() {
        return effects.doubt;
    }

    /** Returns whether it names a table, column or function that the catalogue lacks, and a newer one may have. */
    public boolean namesUnknown() {
        return effects.namesUnknown;
    }

    public boolean reads() {
        return effects.readsAnything || !analysis.tablesRead.isEmpty();
    }

    /** Returns whether any write may change its result. */
    public boolean readsAnything() {
        return effects.readsAnything;
    }

    /** Returns the tables that it is known to read, through views and functions too. */
    public Set<String> tablesRead() {
        return Collections.unmodifiableSet(analysis.tablesRead);
    }

    Set<String> tablesScanned() {
        return effects.scanned;
    }

    /** Returns the names that must be declared before it runs, if its result is to be cached. */
    public Set<String> watches() {
        return Collections.unmodifiableSet(analysis.watches);
    }

    public boolean writes() {
        return effects.writesAnything || !analysis.tablesWritten.isEmpty();
    }

    /** Returns whether it may change any table, which only an eviction of {@link Tags#ALL} covers. */
    public boolean writesAnything() {
        return effects.writesAnything;
    }

    public boolean changesSchema() {
        return effects.changesSchema;
    }

    /** Returns false if others may see its changes at once, and a rollback may not undo them. */
    public boolean isTransactional() {
        return effects.transactional;
    }

    /** Returns the tables that it is known to change, through cascades and triggers too. */
    public Set<String> tablesWritten() {
        return Collections.unmodifiableSet(analysis.tablesWritten);
    }

    /** Returns why it is coarse or has no anchor, or null. */
    public @Nullable String problem() {
        return effects.problem;
    }

    /** Returns its text without values. */
    public String shown() {
        String known = shown;
        if (known == null) {
            known = text.shown();
            shown = known;
        }
        return known;
    }

    /** Begins one run of it as a query. The parameters may change afterwards. */
    public Read read(Parameters parameters) {
        return new Read(
                this, readsAnything() ? List.of() : analysis.reads, analysis.shape, new Execution(text, parameters));
    }

    /** Begins one run of it as a write, or one batch. */
    public Write write() {
        return new Write(text, analysis.writes, effects.rewritten);
    }

    int temporaryCount() {
        return analysis.temporaryCount;
    }

    int weight() {
        return text.weight();
    }

    @Override
    public String toString() {
        return shown();
    }
}
