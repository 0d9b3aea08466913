package busgauge.collector.service;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.fleet.Cards;
import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.v1.FactChange;
import busgauge.v1.Run;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gathers the moments at which a card's facts changed, from its runs in order of time. */
final class FactChanges {
  /** The newest, of a link that keeps changing. */
  private static final int MOST = 10_000;

  private final Deque<FactChange> changes = new ArrayDeque<>();

  /** The latest run that knew each fact. One that does not know it leaves it as it was. */
  private final Map<Fact, Run> known = new EnumMap<>(Fact.class);

  private final Map<String, String> texts = new HashMap<>();
  private Run previous = Run.getDefaultInstance();

  void add(Run run) {
    note(run, "slot", run.getHost() + " " + run.getCard().getPci());
    if (Cards.factsDiffer(previous, run)) {
      for (Fact fact : Fact.OF_SETUP) {
        Run before =
            fact.role() == Fact.Role.LINK_CAUSE || fact.of(run).isEmpty()
                ? null
                : known.put(fact, run);
        if (before != null && fact.changed(before, run)) {
          changed(run, fact.word(), fact.of(before), fact.of(run));
        }
      }
    }
    // Only a measured run read the link under load.
    if ((run.getStatus() == RUN_STATUS_MEASURED || run.getStatus() == RUN_STATUS_BUSY)
        && run.getLink().hasGeneration()) {
      note(run, "link", Pcie.describe(run.getLink()));
    }
    previous = run;
  }

  List<FactChange> all() {
    return List.copyOf(changes);
  }

  private void note(Run run, String name, String now) {
    String before = texts.put(name, now);
    if (before != null && !before.equals(now)) {
      changed(run, name, before, now);
    }
  }

  private void changed(Run run, String fact, String from, String to) {
    if (changes.size() == MOST) {
      changes.removeFirst();
    }
    changes.add(
        FactChange.newBuilder()
            .setTimeUnixMillis(run.getTimeUnixMillis())
            .setFact(fact)
            .setFrom(from)
            .setTo(to)
            .build());
  }
}
