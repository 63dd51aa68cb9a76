import static org.drools.model.Index.ConstraintType.EQUAL;
import static org.drools.model.Index.ConstraintType.GREATER_THAN;
import static org.drools.model.PatternDSL.*;

import java.util.List;
import org.drools.base.util.PropertyReactivityUtil;
import org.drools.model.BitMask;
import org.drools.model.DomainClassMetadata;
import org.drools.model.functions.Function1;

/** With property reactivity, as DRL's `modify` has it: an update wakes only the tests that read the count. */
public final class Update extends Workload {
    public static final class Meter {
        public int count, goal, dial0, dial1, dial2, dial3, dial4, dial5, dial6, dial7, dial8, dial9;
    }

    public record Hit(int level) {}

    private record Properties(List<String> names) implements DomainClassMetadata {
        public Class<?> getDomainClass() { return Meter.class; }
        public int getPropertiesSize() { return names.size(); }
        public int getPropertyIndex(String name) { return names.indexOf(name); }
    }

    private static final BitMask COUNT = BitMask.getPatternMask(
            new Properties(PropertyReactivityUtil.getAccessibleProperties(Meter.class)), "count");
    private static final List<Function1<Meter, Integer>> DIALS = List.of(
            m -> m.dial0, m -> m.dial1, m -> m.dial2, m -> m.dial3, m -> m.dial4,
            m -> m.dial5, m -> m.dial6, m -> m.dial7, m -> m.dial8, m -> m.dial9);

    /** Each row is a dial's number, 1 for a test of equality or 0 for "above", and a level. */
    public Update(int[][] bystanders) {
        var meter = declarationOf(Meter.class, "meter");
        model.addRule(rule("Count").build(
                pattern(meter).expr("short of the goal", m -> m.count < m.goal, reactOn("count", "goal")),
                on(meter).execute((drools, m) -> {
                    m.count++;
                    drools.update(m, COUNT);
                })));
        for (var row : bystanders) {
            addBystander(row[0], row[1] == 1, row[2]);
        }
    }

    private void addBystander(int dial, boolean exact, int level) {
        var read = DIALS.get(dial);
        model.addRule(rule("At " + level).build(
                pattern(declarationOf(Meter.class)).expr(
                        "at " + level,
                        m -> exact ? read.apply(m) == level : read.apply(m) > level,
                        alphaIndexedBy(int.class, exact ? EQUAL : GREATER_THAN, dial, read, level),
                        reactOn("dial" + dial)),
                execute(drools -> drools.insert(new Hit(level)))));
    }

    /** Gives the count, which is all that the rules change. */
    public int run(int count, int goal, int[] dials) {
        var meter = new Meter();
        meter.count = count;
        meter.goal = goal;
        meter.dial0 = dials[0]; meter.dial1 = dials[1]; meter.dial2 = dials[2]; meter.dial3 = dials[3];
        meter.dial4 = dials[4]; meter.dial5 = dials[5]; meter.dial6 = dials[6]; meter.dial7 = dials[7];
        meter.dial8 = dials[8]; meter.dial9 = dials[9];
        var session = newSession();
        session.insert(meter);
        finish(session);
        return meter.count;
    }
}
