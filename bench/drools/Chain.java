import static org.drools.model.Index.ConstraintType.EQUAL;
import static org.drools.model.PatternDSL.*;

import org.kie.api.runtime.KieSession;

/** One session serves every application, and is emptied after each. */
public final class Chain extends Workload {
    public record Application(String ssn, double income, int score) {}
    public record Property(double price) {}
    public record CreditRating(String ssn, int value) {}
    public record Approval(String ssn) {}

    private final KieSession session;
    private CreditRating rated;
    private Approval approved;

    public Chain() {
        var application = declarationOf(Application.class, "application");
        model.addRule(rule("Rate").build(
                pattern(application),
                pattern(declarationOf(Property.class))
                        .expr("affordable", application, (p, a) -> a.income / p.price < 0.3),
                on(application).execute((drools, a) -> drools.insert(rated = new CreditRating(a.ssn, a.score)))));
        model.addRule(rule("Approve").build(
                pattern(application),
                pattern(declarationOf(CreditRating.class))
                        .expr("good", r -> r.value > 725)
                        .expr("theirs", application, (r, a) -> r.ssn.equals(a.ssn),
                                betaIndexedBy(String.class, EQUAL, 0, r -> r.ssn, a -> a.ssn, String.class)),
                on(application).execute((drools, a) -> drools.insert(approved = new Approval(a.ssn)))));
        session = newSession();
    }

    /** The rating, negated if approved: one integer is the cheapest thing to hand to Python. */
    public int run(String ssn, double income, int score, double price) {
        rated = null;
        approved = null;
        var application = session.insert(new Application(ssn, income, score));
        var property = session.insert(new Property(price));
        session.fireAllRules();
        session.delete(application);
        session.delete(property);
        if (rated == null) {
            return 0;
        }
        session.delete(session.getFactHandle(rated));
        if (approved == null) {
            return rated.value;
        }
        session.delete(session.getFactHandle(approved));
        return -rated.value;
    }
}
