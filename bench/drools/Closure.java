import static org.drools.model.PatternDSL.*;

import org.drools.model.Drools;

public final class Closure extends Workload {
    public record Edge(int start, int end) {
        static final Member<Edge> START = new Member<>(Edge::start), END = new Member<>(Edge::end);
    }

    public record Path(int start, int end) {
        static final Member<Path> START = new Member<>(Path::start), END = new Member<>(Path::end);
    }

    public Closure() {
        var edge = declarationOf(Edge.class, "edge");
        var path = declarationOf(Path.class, "path");
        model.addRule(rule("An edge is a path").build(
                where(edge),
                none(Path.class, Path.START.is(edge, Edge.START), Path.END.is(edge, Edge.END)),
                on(edge).execute((drools, e) -> addPath(drools, e.start, e.end))));
        model.addRule(rule("A path goes on").build(
                where(path),
                where(edge, Edge.START.is(path, Path.END)),
                none(Path.class, Path.START.is(path, Path.START), Path.END.is(edge, Edge.END)),
                on(path, edge).execute((drools, p, e) -> addPath(drools, p.start, e.end))));
    }

    private void addPath(Drools drools, int start, int end) {
        drools.insert(new Path(start, end));
        report(start, end);
    }

    public int[] run(int[] edges) {
        var session = newSession();
        insertAll(session, edges, in -> new Edge(in.get(), in.get()));
        return finish(session);
    }
}
