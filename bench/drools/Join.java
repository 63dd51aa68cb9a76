import static org.drools.model.PatternDSL.*;

public final class Join extends Workload {
    public record Customer(int id, int tier, int limit) {
        static final Member<Customer> ID = new Member<>(Customer::id), TIER = new Member<>(Customer::tier);
    }

    public record Exemption(int customer, int category) {
        static final Member<Exemption> CUSTOMER = new Member<>(Exemption::customer);
        static final Member<Exemption> CATEGORY = new Member<>(Exemption::category);
    }

    public record Order(int id, int customer, int category, int amount) {
        static final Member<Order> ID = new Member<>(Order::id), CUSTOMER = new Member<>(Order::customer);
        static final Member<Order> CATEGORY = new Member<>(Order::category);
    }

    public record Alert(int order, int kind) {
        static final Member<Alert> ORDER = new Member<>(Alert::order);
    }

    /** Each row is a kind of alert, its tier, its category and its floor. */
    public Join(int[][] kinds) {
        for (var row : kinds) {
            addRule(row[0], row[1], row[2], row[3]);
        }
    }

    private void addRule(int kind, int tier, int category, int floor) {
        var customer = declarationOf(Customer.class, "customer");
        var order = declarationOf(Order.class, "order");
        model.addRule(rule("Alert " + kind).build(
                where(customer, Customer.TIER.is(tier)),
                none(Exemption.class, Exemption.CATEGORY.is(category), Exemption.CUSTOMER.is(customer, Customer.ID)),
                where(order, Order.CATEGORY.is(category), Order.CUSTOMER.is(customer, Customer.ID))
                        .expr("above " + floor, o -> o.amount > floor)
                        .expr("above the limit", customer, (o, c) -> o.amount > c.limit),
                none(Alert.class, Alert.ORDER.is(order, Order.ID)),
                on(order).execute((drools, o) -> {
                    drools.insert(new Alert(o.id, kind));
                    report(o.id, kind);
                })));
    }

    public int[] run(int[] customers, int[] exemptions, int[] orders) {
        var session = newSession();
        insertAll(session, customers, in -> new Customer(in.get(), in.get(), in.get()));
        insertAll(session, exemptions, in -> new Exemption(in.get(), in.get()));
        insertAll(session, orders, in -> new Order(in.get(), in.get(), in.get(), in.get()));
        return finish(session);
    }
}
