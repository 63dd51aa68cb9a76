import java.nio.IntBuffer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.drools.model.DSL;
import org.drools.model.PatternDSL;
import org.drools.model.PatternDSL.PatternDef;
import org.drools.model.Variable;
import org.drools.model.impl.ModelImpl;
import org.drools.model.view.ExprViewItem;
import org.drools.modelcompiler.KieBaseBuilder;
import org.kie.api.KieBase;
import org.kie.api.KieServices;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.KieSessionConfiguration;
import org.kie.api.runtime.conf.ThreadSafeOption;

/** Rules in Drools' executable model, which is what DRL compiles to. Facts in bulk come and go as integers. */
public abstract class Workload {
    final ModelImpl model = new ModelImpl();
    private final KieSessionConfiguration configuration = KieServices.get().newKieSessionConfiguration();
    private KieBase base;
    private IntStream.Builder answer = IntStream.builder();

    @SafeVarargs
    static <T> PatternDef<T> where(Variable<T> fact, Member.Test<T>... tests) {
        var pattern = PatternDSL.pattern(fact);
        for (var test : tests) {
            test.apply(pattern);
        }
        return pattern;
    }

    @SafeVarargs
    static <T> ExprViewItem<?> none(Class<T> type, Member.Test<T>... tests) {
        return DSL.not(where(DSL.declarationOf(type), tests));
    }

    static void insertAll(KieSession session, int[] members, Function<IntBuffer, Object> nextFact) {
        for (var rest = IntBuffer.wrap(members); rest.hasRemaining(); ) {
            session.insert(nextFact.apply(rest));
        }
    }

    KieSession newSession() {
        if (base == null) {
            base = KieBaseBuilder.createKieBaseFromModel(model);
            configuration.setOption(ThreadSafeOption.NO);
        }
        return base.newKieSession(configuration, null);
    }

    /** A rule adds a row to the answer as it fires, which spares a search of working memory. */
    void report(int first, int second) {
        answer.add(first).add(second);
    }

    int[] finish(KieSession session) {
        session.fireAllRules();
        session.dispose();
        var rows = answer.build().toArray();
        answer = IntStream.builder();
        return rows;
    }
}
