package busgauge.collector.service.compare;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;

import busgauge.model.Bound;
import busgauge.model.Fact;
import busgauge.v1.Comparison;
import busgauge.v1.Run;
import busgauge.v1.Series;
import busgauge.v1.SeriesComparison;
import busgauge.v1.Verdict;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * A comparison's rows, for all cards together and for each model and chipset, and their verdict.
 */
final class ComparisonRows {
  static final int ENOUGH_HOSTS = 3;

  /**
   * {@code cards} is empty where all are taken together, and {@code source} but for a copy between
   * cards.
   */
  private record Group(String cards, int methodVersion, Series series, String source) {
    String title() {
      return source.isEmpty() ? cards : (cards + " from " + source).strip();
    }
  }

  private final Map<Group, SeriesTally> tallies = new LinkedHashMap<>();
  private final boolean paired;

  private final Function<Run, String> models;

  ComparisonRows(boolean paired, Function<Run, String> models) {
    this.models = models;
    this.paired = paired;
  }

  /** The base's stint decides the groups, since a driver may rename the card. */
  void add(boolean isCandidate, SlotPeriod stint, Series series, Bound bound, double level) {
    Run like = stint.facts();
    // Copies to one card from two others take different paths, so they are not averaged.
    String source = series.getPeerPci().isEmpty() ? "" : stint.pci();
    String model = models.apply(like);
    String chipset = Fact.CHIPSET.shown(like);
    List<String> groups =
        !paired
            ? List.of(model)
            : chipset.isEmpty()
                ? List.of("", model)
                : List.of("", model, model + ", chipset " + chipset);
    for (String cards : groups) {
      tallies
          .computeIfAbsent(
              new Group(cards, paired ? 0 : like.getMethodVersion(), series, source),
              unused -> new SeriesTally())
          .add(isCandidate, stint.host(), bound, level);
    }
  }

  /**
   * Adds the rows, and a note on the groups that regress. Returns the worst verdict that counts.
   */
  Verdict conclude(double tolerance, Comparison.Builder result) {
    tallies.values().removeIf(tally -> tally.hosts() == 0);
    Bound steadiest =
        tallies.values().stream().map(SeriesTally::bound).min(naturalOrder()).orElse(Bound.PINNED);
    Set<Verdict> verdicts = EnumSet.noneOf(Verdict.class);
    Set<String> harmed = new TreeSet<>();
    for (Group group : tallies.keySet().stream().sorted(comparing(Group::cards)).toList()) {
      SeriesTally tally = requireNonNull(tallies.get(group));
      if (repeatsWiderGroup(group, tally)) {
        continue;
      }
      SeriesComparison.Builder row = tally.row(paired, tolerance);
      // Noisier series and small groups are often undecided, which holds up a pass only if they
      // look bad.
      boolean looksBad = tally.bound().crossesLink() && row.getChangeRatio() <= -2 * tolerance;
      boolean whole = group.cards().isEmpty() || !paired;
      boolean bad = looksBad || row.getVerdict() == VERDICT_REGRESSION;
      if (whole || bad || tally.hosts() >= ENOUGH_HOSTS) {
        result.addRows(row.setCard(group.title()).setSeries(group.series()));
      }
      if (bad || (whole && tally.bound() == steadiest)) {
        verdicts.add(row.getVerdict());
      }
      if (bad && !group.cards().isEmpty()) {
        harmed.add(group.cards());
      }
    }
    if (paired && !harmed.isEmpty()) {
      result.addNotes("Slower with the candidate: " + String.join("; ", harmed) + ".");
    }
    return verdicts.stream().max(naturalOrder()).orElse(VERDICT_TOO_THIN);
  }

  private boolean repeatsWiderGroup(Group group, SeriesTally tally) {
    return paired
        && tallies.entrySet().stream()
            .anyMatch(
                other ->
                    other.getKey().series().equals(group.series())
                        && other.getKey().source().equals(group.source())
                        && (other.getKey().cards().isEmpty()
                            ? !group.cards().isEmpty()
                            : group.cards().startsWith(other.getKey().cards() + ", chipset"))
                        && other.getValue().cards() == tally.cards());
  }
}
