import static org.drools.model.Index.ConstraintType.EQUAL;
import static org.drools.model.Index.ConstraintType.GREATER_OR_EQUAL;
import static org.drools.model.Index.ConstraintType.LESS_THAN;
import static org.drools.model.PatternDSL.*;

import org.kie.api.runtime.KieSession;

/** One session serves every order, which is faster than a session for each. */
public final class Decide extends Workload {
    public static final class Order {
        String region, tier;
        double amount;
        int discount;
    }

    private final KieSession session;

    public Decide(String[] regions, String[] tiers, int[] lows, int[] discounts, int band) {
        for (int row = 0; row < regions.length; row++) {
            addRule(regions[row], tiers[row], lows[row], lows[row] + band, discounts[row]);
        }
        session = newSession();
    }

    private void addRule(String region, String tier, double low, double high, int discount) {
        var order = declarationOf(Order.class, "order");
        model.addRule(rule("Discount " + discount).build(
                pattern(order)
                        .expr("region = " + region, o -> region.equals(o.region),
                                alphaIndexedBy(String.class, EQUAL, 0, o -> o.region, region))
                        .expr("tier = " + tier, o -> tier.equals(o.tier),
                                alphaIndexedBy(String.class, EQUAL, 1, o -> o.tier, tier))
                        .expr("amount >= " + low, o -> o.amount >= low,
                                alphaIndexedBy(double.class, GREATER_OR_EQUAL, 2, o -> o.amount, low))
                        .expr("amount < " + high, o -> o.amount < high,
                                alphaIndexedBy(double.class, LESS_THAN, 2, o -> o.amount, high)),
                on(order).execute(o -> o.discount = discount)));
    }

    public int run(String region, String tier, double amount) {
        var order = new Order();
        order.region = region;
        order.tier = tier;
        order.amount = amount;
        var handle = session.insert(order);
        session.fireAllRules();
        session.delete(handle);
        return order.discount;
    }
}
