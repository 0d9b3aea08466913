package busgauge.collector.service.compare;

import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_UNMEASURED;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;
import static java.util.Comparator.comparingLong;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.PendingReason;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.SeriesHistory;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.v1.Comparison;
import busgauge.v1.Finding;
import busgauge.v1.FindingKind;
import busgauge.v1.Verdict;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What befell the hosts that took a candidate, beside their rates. Harm that began with it is a
 * regression. A finding that nothing else explains, or a host that gave no figure, prevents a pass.
 */
final class TrialHosts {
  /** The harms that show in no rate, so that no comparison of rates would find them. */
  private static final Set<FindingKind> UNRATED =
      EnumSet.of(
          FINDING_KIND_CORRUPT,
          FINDING_KIND_VANISHED,
          FINDING_KIND_FAILING,
          FINDING_KIND_LINK_ERRORS,
          FINDING_KIND_LINK_DEGRADED);

  private static final int NAMED = 5;

  private final Fact fact;
  private final String candidate;
  private final Set<String> harms = new TreeSet<>();
  private final Set<String> unexplained = new TreeSet<>();
  private final Set<String> unchecked = new TreeSet<>();

  /** Only the {@code hosts} count. */
  TrialHosts(
      FleetSnapshot fleet,
      ListMultimap<String, HostFault> troubles,
      Predicate<String> hosts,
      Fact fact,
      String candidate) {
    this.fact = fact;
    this.candidate = candidate;
    ListMultimap<String, CardState> slots = ArrayListMultimap.create();
    Stream.concat(
            fleet.hosts().stream().flatMap(host -> host.slots().values().stream()),
            fleet.retiredCards().stream())
        .filter(card -> hosts.test(card.getHost()))
        .forEach(card -> slots.put(card.getHost(), card));
    long beganMillis = Long.MAX_VALUE;
    for (String host : slots.keySet()) {
      HostExposure exposure = HostExposure.of(slots.get(host), fact, candidate).orElse(null);
      if (exposure != null) {
        beganMillis = Math.min(beganMillis, exposure.fromMillis());
        troubles.get(host).forEach(trouble -> weigh(trouble, exposure));
        requireFigures(host, fleet.host(host).cards(), exposure);
      }
    }
    for (String host : slots.keySet()) {
      noteIfUnreadable(host, fleet.host(host).cards(), troubles.get(host), beganMillis);
    }
  }

  private void weigh(HostFault trouble, HostExposure exposure) {
    Finding finding = trouble.finding();
    // The onset of these is the last good run, which may be the last before the change.
    boolean datedEarly =
        finding.getKind() == FINDING_KIND_VANISHED || finding.getKind() == FINDING_KIND_UNMEASURED;
    boolean arose =
        exposure.covers(
            datedEarly || finding.getHost().isEmpty()
                ? finding.getOpenedUnixMillis()
                : finding.getOnsetUnixMillis());
    // What ended while the host kept the candidate was not its doing. But wrong bytes are rare by
    // nature.
    boolean passed =
        trouble.closedMillis() < exposure.untilMillis()
            && (trouble.settled() || finding.getKind() != FINDING_KIND_CORRUPT);
    if (!arose || passed || blamesAnother(finding)) {
      return;
    }
    String name =
        FindingText.subject(finding)
            + " ("
            + Vocabulary.KIND.word(finding.getKind()).replace('_', ' ')
            + ", "
            + finding.getId()
            + ")";
    if (UNRATED.contains(finding.getKind())
        && exposure.changed()
        && finding.getOnsetUnixMillis() - exposure.fromMillis()
            <= SeriesHistory.LONG_ENOUGH.toMillis()) {
      harms.add(name);
    } else if (!trouble.settled() && (trouble.lasts() || !exposure.goesOn())) {
      unexplained.add(name);
    }
  }

  /** A narrow link, a throttle and the like are symptoms, which the candidate may have caused. */
  private boolean blamesAnother(Finding finding) {
    return FindingText.hasSuspects(finding)
        ? !FindingText.suspects(finding).contains(fact.noun() + " " + candidate)
        : Fact.blamedAs(finding.getCause())
                .filter(blamed -> blamed.role() != Fact.Role.LINK_CAUSE)
                .isPresent()
            && (finding.getCause() != fact.cause() || !finding.getCulprit().equals(candidate));
  }

  /** A host that was retired has no {@code cards}, and none is waited for. */
  private void requireFigures(String host, List<CardState> cards, HostExposure exposure) {
    if (cards.isEmpty()) {
      return;
    }
    if (cards.stream().noneMatch(card -> gaveFigure(card, exposure))) {
      unchecked.add(
          host
              + " ("
              + (exposure.goesOn() ? PendingReason.why(cards.get(0)) : "it has left it again")
              + ")");
    } else if (exposure.goesOn()) {
      cards.stream()
          .filter(card -> !card.getDoubt().isEmpty() && !Cards.hasFaults(card))
          .findFirst()
          .ifPresent(card -> unchecked.add(host + " (" + card.getDoubt() + ")"));
    }
  }

  private static boolean gaveFigure(CardState card, HostExposure exposure) {
    if (exposure.goesOn()) {
      return card.getUsableUnixMillis() >= exposure.fromMillis();
    }
    CardHistory history = new CardHistory(card.getHistory());
    return card.getUsableUnixMillis() >= exposure.fromMillis()
        && history.ids().stream()
            .anyMatch(id -> id.isRate() && history.series(id).during(exposure::covers).runs() > 0);
  }

  /** A driver that does not load reports no version, so its host seems never to have taken it. */
  private void noteIfUnreadable(
      String host, List<CardState> cards, List<HostFault> troubles, long beganMillis) {
    boolean broke =
        troubles.stream()
            .anyMatch(
                trouble ->
                    trouble.lasts()
                        && !trouble.settled()
                        && Set.of(FINDING_KIND_FAILING, FINDING_KIND_VANISHED)
                            .contains(trouble.finding().getKind())
                        && trouble.finding().getOpenedUnixMillis() >= beganMillis);
    if (broke
        && cards.stream()
            .max(comparingLong(card -> card.getLast().getTimeUnixMillis()))
            .filter(card -> fact.of(card.getLast()).isEmpty())
            .isPresent()) {
      unchecked.add(host + " (it broke during the trial, and reports no " + fact.noun() + ")");
    }
  }

  /** The comparison of the rates, with this verdict where it is worse. */
  Comparison applyTo(Comparison rates) {
    Comparison.Builder result = rates.toBuilder();
    note(result, VERDICT_REGRESSION, "Harm began with it on ", harms);
    note(
        result,
        VERDICT_TOO_THIN,
        "These findings opened under it, and no other change explains them. If they are not its"
            + " doing, mend or accept them, or leave their hosts out: ",
        unexplained);
    note(
        result,
        VERDICT_TOO_THIN,
        "No usable figure shows that these hosts are well with it: ",
        unchecked);
    return result.build();
  }

  private static void note(
      Comparison.Builder result, Verdict verdict, String opening, Set<String> names) {
    if (!names.isEmpty()) {
      result
          .setVerdict(Comparators.max(result.getVerdict(), verdict))
          .addNotes(opening + Units.some(List.copyOf(names), NAMED) + ".");
    }
  }
}
