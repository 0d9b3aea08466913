package busgauge.collector.detect.findings;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.format.FindingText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.state.PooledCard;
import busgauge.state.PooledFall;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingOrBuilder;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.SortedMultiset;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The one finding for a culprit across the fleet. It is open while enough hosts' findings blame the
 * culprit, or while their small falls together do.
 */
public final class FleetWide {
  private static final String NO_CARD_LEFT = "no card's finding blames it any more";
  private static final int HOSTS_NAMED = 3;

  /** Enough for a median. */
  private static final int HOSTS_SAMPLED = 32;

  private FleetWide() {}

  /** Whether a card's findings, which are the same ones, now round to other percentages. */
  public static boolean sizesDiffer(List<Finding> before, List<Finding> after) {
    return IntStream.range(0, before.size())
        .anyMatch(
            i ->
                !after.get(i).getCulprit().isEmpty()
                    && Math.round(100 * ratio(before.get(i)))
                        != Math.round(100 * ratio(after.get(i))));
  }

  /**
   * Opens, updates or closes a culprit's finding, after its cards' findings or its pooled fall
   * changed.
   */
  public static List<FindingEvent> review(
      Fleet fleet, SubjectKey culprit, int fewestHosts, long nowMillis) {
    return review(fleet, culprit, fewestHosts, nowMillis, NO_CARD_LEFT);
  }

  /** The same, with the reason to give if it closes. */
  public static List<FindingEvent> review(
      Fleet fleet, SubjectKey culprit, int fewestHosts, long nowMillis, String reason) {
    Subject open = fleet.get(culprit);
    SortedMultiset<String> blaming = fleet.hostsBlaming(culprit);
    boolean pooled = open.getPooled().getCardsCount() > 0;
    if (!open.hasFleetFinding() && !pooled && blaming.elementSet().size() < fewestHosts) {
      return List.of();
    }
    if (blaming.isEmpty() && !pooled) {
      OpenFindings closing =
          new OpenFindings(
              Lists.transform(Subjects.findings(open), last -> asAWhole(last, open.getMostHosts())),
              nowMillis);
      closing.closeAll(reason);
      fleet.put(culprit, open.toBuilder().clearFleetFinding().clearMostHosts().build());
      return closing.events();
    }
    Finding.Builder draft =
        blaming.elementSet().size() >= open.getPooled().getCardsCount()
            ? ofCards(fleet, culprit, blaming)
            : ofPool(culprit, open.getPooled());
    OpenFindings findings = new OpenFindings(Subjects.findings(open), nowMillis);
    findings.raise(draft);
    fleet.put(
        culprit,
        open.toBuilder()
            .setFleetFinding(findings.all().get(0))
            .setMostHosts(Math.max(open.getMostHosts(), draft.getHosts()))
            .build());
    return findings.events();
  }

  /** The reason for closing after these events of a card, whose finding may have been the last. */
  public static String reasonAfter(List<FindingEvent> events, SubjectKey culprit) {
    return events.stream()
        .filter(
            event ->
                event.getType() == EVENT_TYPE_CLOSED
                    && SubjectKey.culprit(event.getFinding()).equals(culprit))
        .map(event -> "on its last card, " + event.getReason())
        .findFirst()
        .orElse(NO_CARD_LEFT);
  }

  /** Hosts leave a finding one by one, but its record should tell of more than the last. */
  private static Finding asAWhole(Finding last, int mostHosts) {
    return mostHosts <= last.getHosts() || last.getCulprit().isEmpty()
        ? last
        : last.toBuilder()
            .setHosts(mostHosts)
            .setEvidence(blame(last, "harmed " + Units.count(mostHosts, "host")))
            .build();
  }

  private static String blame(Finding typical, String harm) {
    return "The "
        + FindingText.noun(typical.getCause())
        + " "
        + typical.getCulprit()
        + " "
        + harm
        + (typical.hasSeries() && typical.hasAfterBytesPerSecond()
            ? "; " + typicalLoss(typical)
            : "")
        + ".";
  }

  private static Finding.Builder ofCards(
      Fleet fleet, SubjectKey culprit, SortedMultiset<String> blaming) {
    List<Finding> sample =
        blaming.elementSet().stream()
            .limit(HOSTS_SAMPLED)
            .flatMap(host -> fleet.cardsOf(host).stream())
            .flatMap(card -> card.getFindingsList().stream())
            .filter(found -> SubjectKey.culprit(found).equals(culprit))
            .sorted(comparingDouble(FleetWide::ratio))
            .toList();
    Finding typical = sample.get(sample.size() / 2);
    String evidence =
        blame(
            typical,
            "harms " + Units.count(blaming.size(), "card") + " in " + hosts(blaming.elementSet()));
    return typical.toBuilder()
        .clearHost()
        .clearPci()
        .clearFollows()
        .clearFault()
        .setEvidence(evidence)
        .setHosts(blaming.elementSet().size())
        .setRecovering(sample.stream().allMatch(Finding::getRecovering))
        .setOnsetUnixMillis(
            sample.stream().mapToLong(Finding::getOnsetUnixMillis).min().orElseThrow());
  }

  private static Finding.Builder ofPool(SubjectKey culprit, PooledFall fall) {
    List<PooledCard> byLoss =
        fall.getCardsList().stream()
            .sorted(comparingDouble(card -> card.getAfter() / card.getBefore()))
            .toList();
    PooledCard typical = byLoss.get(byLoss.size() / 2);
    List<String> hosts = byLoss.stream().map(PooledCard::getHost).sorted().toList();
    Finding.Builder draft =
        OpenFindings.draft(
                FINDING_KIND_DROP,
                Vocabulary.CAUSE.parse(culprit.name()),
                fall.getOnsetUnixMillis(),
                "")
            .setCulprit(culprit.part())
            .setSeries(fall.getSeries())
            .setHosts(hosts.size())
            .addAllPooledHosts(hosts)
            .setBeforeBytesPerSecond(typical.getBefore())
            .setAfterBytesPerSecond(typical.getAfter());
    return draft.setEvidence(
        hosts(hosts) + " slowed together " + fall.getClause() + "; " + typicalLoss(draft) + ".");
  }

  private static String hosts(Collection<String> names) {
    return Units.count(names.size(), "host")
        + " ("
        + String.join(", ", Iterables.limit(names, HOSTS_NAMED))
        + (names.size() > HOSTS_NAMED ? " and others)" : ")");
  }

  private static String typicalLoss(FindingOrBuilder finding) {
    return "typically "
        + SeriesNames.plain(finding.getSeries())
        + " lost "
        + Units.percent(1 - ratio(finding))
        + ", from "
        + Units.gigabytes(finding.getBeforeBytesPerSecond())
        + " to "
        + Units.gigabytes(finding.getAfterBytesPerSecond())
        + " GB/s";
  }

  private static double ratio(FindingOrBuilder finding) {
    return finding.hasAfterBytesPerSecond()
        ? finding.getAfterBytesPerSecond() / finding.getBeforeBytesPerSecond()
        : 0;
  }
}
