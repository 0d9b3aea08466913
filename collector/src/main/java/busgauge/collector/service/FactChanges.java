package busgauge.collector.service;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.v1.FactChange;
import busgauge.v1.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The moments at which a slot's facts changed. */
final class FactChanges {

  private FactChanges() {}

  /** A run that does not know a fact leaves it as it was. */
  static List<FactChange> among(List<Run> oldestFirst) {
    Map<String, String> known = new HashMap<>();
    List<FactChange> changes = new ArrayList<>();
    for (Run run : oldestFirst) {
      facts(run)
          .forEach(
              (fact, now) -> {
                String before = now.isEmpty() ? null : known.put(fact, now);
                if (before != null && !before.equals(now)) {
                  changes.add(
                      FactChange.newBuilder()
                          .setTimeUnixMillis(run.getTimeUnixMillis())
                          .setFact(fact)
                          .setFrom(before)
                          .setTo(now)
                          .build());
                }
              });
    }
    return changes;
  }

  private static Map<String, String> facts(Run run) {
    Map<String, String> facts = new LinkedHashMap<>();
    Fact.OF_SETUP.stream()
        .filter(fact -> fact.role() != Fact.Role.LINK_CAUSE)
        .forEach(fact -> facts.put(fact.word(), fact.of(run)));
    // Only a measured run read the link under load.
    if (run.getStatus() == RUN_STATUS_MEASURED && run.getLink().hasGeneration()) {
      facts.put("link", Pcie.describe(run.getLink()));
    }
    return facts;
  }
}
