package io.tagcache.benchmarks.shop.model;

/** The columns of a product that writes can change. */
public record ProductState(long id, int category, String name, int price, int stock, int revision) {

    private static final int DELIVERY = 50;

    public ProductState after(Edit edit) {
        if (edit instanceof Edit.Price newPrice) {
            return new ProductState(id, category, name, newPrice.cents(), stock, revision + 1);
        }
        if (edit instanceof Edit.Rename rename) {
            return new ProductState(id, category, rename.name(), price, stock, revision + 1);
        }
        if (edit instanceof Edit.Move move) {
            int other = category == move.category() ? move.otherCategory() : move.category();
            return new ProductState(id, other, name, price, stock, revision + 1);
        }
        return new ProductState(id, category, name, price, stock == 0 ? DELIVERY : stock - 1, revision + 1);
    }

    public Change changeTo(ProductState after) {
        return new Change(card(), category, after.card(), after.category, after.revision);
    }

    private Card card() {
        return new Card(id, name, price, stock > 0);
    }
}
