package io.tagcache.jdbc.internal.tags;

import io.tagcache.jdbc.internal.sql.ParsedSql.Control;

/** The statements that have been added to a JDBC batch, and not yet run. */
public final class Batch {

    final Changes changes = new Changes();
    Control control = Control.NONE;

    void include(Control added) {
        if (added != Control.NONE && control != Control.MAY_BEGIN) {
            control = added == Control.MAY_BEGIN ? added : Control.MAY_COMMIT;
        }
    }
}
