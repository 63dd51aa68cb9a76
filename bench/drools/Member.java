import static org.drools.model.Index.ConstraintType.EQUAL;
import static org.drools.model.PatternDSL.alphaIndexedBy;
import static org.drools.model.PatternDSL.betaIndexedBy;

import java.util.function.UnaryOperator;
import org.drools.model.PatternDSL.PatternDef;
import org.drools.model.Variable;
import org.drools.model.functions.Function1;

/** An integer member of a fact. Its tests declare the hash indexes that Drools' DRL compiler would. */
final class Member<T> {
    interface Test<T> extends UnaryOperator<PatternDef<T>> {}

    private static int count;

    // Drools shares the nodes and indexes of tests that have the same ids.
    private final int id = count++;
    private final Function1<T, Integer> read;

    Member(Function1<T, Integer> read) {
        this.read = read;
    }

    Test<T> is(int value) {
        return pattern -> pattern.expr(
                id + " = " + value,
                fact -> read.apply(fact) == value,
                alphaIndexedBy(int.class, EQUAL, id, read, value));
    }

    <U> Test<T> is(Variable<U> other, Member<U> theirs) {
        return pattern -> pattern.expr(
                id + " = " + other.getName() + "." + theirs.id,
                other,
                (fact, known) -> read.apply(fact).equals(theirs.read.apply(known)),
                betaIndexedBy(int.class, EQUAL, id, read, theirs.read, int.class));
    }
}
