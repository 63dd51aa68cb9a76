import static org.drools.model.PatternDSL.*;
import static org.drools.model.Rule.Attribute.SALIENCE;

import org.drools.model.Drools;

public final class Manners extends Workload {
    private static final int START = 0, CHOOSE = 1, COPY = 2, CHECK = 3, REPORT = 4;

    public record Guest(int name, int sex, int hobby) {
        static final Member<Guest> NAME = new Member<>(Guest::name), HOBBY = new Member<>(Guest::hobby);
    }

    public record Table(int seats) {
        static final Member<Table> SEATS = new Member<>(Table::seats);
    }

    public record Path(int id, int name, int seat) {
        static final Member<Path> ID = new Member<>(Path::id), NAME = new Member<>(Path::name);
    }

    public record Chosen(int id, int name, int hobby) {
        static final Member<Chosen> ID = new Member<>(Chosen::id), NAME = new Member<>(Chosen::name);
        static final Member<Chosen> HOBBY = new Member<>(Chosen::hobby);
    }

    public static final class Seating {
        static final Member<Seating> ID = new Member<>(s -> s.id), PARENT = new Member<>(s -> s.parent);
        static final Member<Seating> DONE = new Member<>(s -> s.done), SEAT = new Member<>(s -> s.seat);
        static final Member<Seating> NAME = new Member<>(s -> s.name);
        final int id, parent, seat, name;
        int done;

        Seating(int id, int parent, int done, int seat, int name) {
            this.id = id;
            this.parent = parent;
            this.done = done;
            this.seat = seat;
            this.name = name;
        }
    }

    public static final class Counter {
        int next;

        Counter(int next) {
            this.next = next;
        }

        void advance(Drools drools) {
            next++;
            drools.update(this);
        }
    }

    public static final class Stage {
        static final Member<Stage> NOW = new Member<>(s -> s.now);
        int now;

        Stage(int now) {
            this.now = now;
        }

        void become(Drools drools, int next) {
            now = next;
            drools.update(this);
        }
    }

    public Manners() {
        var stage = declarationOf(Stage.class, "stage");
        var counter = declarationOf(Counter.class, "counter");
        var table = declarationOf(Table.class, "table");
        var seating = declarationOf(Seating.class, "seating");
        var last = declarationOf(Guest.class, "last");
        var guest = declarationOf(Guest.class, "guest");
        var path = declarationOf(Path.class, "path");
        model.addRule(rule("First seat").build(
                where(stage, Stage.NOW.is(START)),
                where(guest),
                where(counter),
                on(stage, guest, counter).execute((drools, now, g, c) -> {
                    now.become(drools, CHOOSE);
                    drools.insert(new Seating(c.next, 0, 1, 1, g.name));
                    drools.insert(new Path(c.next, g.name, 1));
                    c.advance(drools);
                })));
        // Drools has no "newest first", and without it would try every seating of two guests, then of three.
        model.addRule(rule("Next seat").attribute(SALIENCE, supply(seating, s -> s.id)).build(
                where(stage, Stage.NOW.is(CHOOSE)),
                where(seating, Seating.DONE.is(1)),
                where(last, Guest.NAME.is(seating, Seating.NAME)),
                where(guest, Guest.HOBBY.is(last, Guest.HOBBY)).expr("other sex", last, (g, l) -> g.sex != l.sex),
                none(Path.class, Path.ID.is(seating, Seating.ID), Path.NAME.is(guest, Guest.NAME)),
                none(Chosen.class, Chosen.ID.is(seating, Seating.ID), Chosen.NAME.is(guest, Guest.NAME),
                        Chosen.HOBBY.is(last, Guest.HOBBY)),
                where(counter),
                on(stage, seating, guest, counter).execute((drools, now, s, g, c) -> {
                    now.become(drools, COPY);
                    drools.insert(new Seating(c.next, s.id, 0, s.seat + 1, g.name));
                    drools.insert(new Path(c.next, g.name, s.seat + 1));
                    drools.insert(new Chosen(s.id, g.name, g.hobby));
                    c.advance(drools);
                })));
        model.addRule(rule("Copy the path").build(
                where(stage, Stage.NOW.is(COPY)),
                where(seating, Seating.DONE.is(0)),
                where(path, Path.ID.is(seating, Seating.PARENT)),
                none(Path.class, Path.ID.is(seating, Seating.ID), Path.NAME.is(path, Path.NAME)),
                on(seating, path).execute((drools, s, p) -> drools.insert(new Path(s.id, p.name, p.seat)))));
        model.addRule(rule("Path copied").attribute(SALIENCE, -1).build(
                where(stage, Stage.NOW.is(COPY)),
                where(seating, Seating.DONE.is(0)),
                on(stage, seating).execute((drools, now, s) -> {
                    s.done = 1;
                    drools.update(s);
                    now.become(drools, CHECK);
                })));
        model.addRule(rule("All seated").build(
                where(stage, Stage.NOW.is(CHECK)),
                where(table),
                where(seating, Seating.SEAT.is(table, Table.SEATS)),
                on(stage).execute((drools, now) -> now.become(drools, REPORT))));
        model.addRule(rule("Go on").attribute(SALIENCE, -1).build(
                where(stage, Stage.NOW.is(CHECK)),
                on(stage).execute((drools, now) -> now.become(drools, CHOOSE))));
        model.addRule(rule("Report").build(
                where(stage, Stage.NOW.is(REPORT)),
                where(table),
                where(seating, Seating.SEAT.is(table, Table.SEATS)),
                where(path, Path.ID.is(seating, Seating.ID)),
                on(path).execute(p -> report(p.seat, p.name))));
    }

    public int[] run(int[] guests, int[] tables, int[] counters, int[] stages) {
        var session = newSession();
        insertAll(session, guests, in -> new Guest(in.get(), in.get(), in.get()));
        insertAll(session, tables, in -> new Table(in.get()));
        insertAll(session, counters, in -> new Counter(in.get()));
        insertAll(session, stages, in -> new Stage(in.get()));
        return finish(session);
    }
}
