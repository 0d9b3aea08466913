package busgauge.collector.judge.findings;

import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.fleet.SubjectKey;
import busgauge.format.FindingText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.state.FleetFault;
import busgauge.state.PooledCard;
import busgauge.state.PooledFall;
import busgauge.v1.Finding;
import busgauge.v1.FindingOrBuilder;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import java.util.Collection;
import java.util.List;

/** The figures and the sentence of a fleet-wide finding. */
final class FleetText {
  private static final int HOSTS_NAMED = 3;

  private FleetText() {}

  /** {@code sample} has some of the findings that blame the culprit. */
  static Finding.Builder ofCards(List<Finding> sample, int cards, Collection<String> hosts) {
    Finding typical =
        sample.stream().sorted(comparingDouble(FleetText::ratio)).toList().get(sample.size() / 2);
    boolean recovering = sample.stream().allMatch(Finding::getRecovering);
    return typical.toBuilder()
        .clearHost()
        .clearPci()
        .clearFollows()
        .clearFault()
        .setEvidence(
            blame(typical, "harms " + Units.count(cards, "card") + " in " + hosts(hosts))
                + (recovering ? " It is recovering." : ""))
        .setRecovering(recovering)
        .setOnsetUnixMillis(
            sample.stream().mapToLong(Finding::getOnsetUnixMillis).min().orElseThrow());
  }

  static Finding.Builder ofPool(
      SubjectKey culprit, List<PooledCard> cards, PooledFall fall, Collection<String> hosts) {
    PooledCard typical =
        cards.stream()
            .sorted(comparingDouble(card -> card.getAfter() / card.getBefore()))
            .toList()
            .get(cards.size() / 2);
    Finding.Builder draft =
        OpenFindings.draft(
                FINDING_KIND_DROP,
                Vocabulary.CAUSE.parse(culprit.name()),
                fall.getOnsetUnixMillis(),
                "")
            .setCulprit(culprit.part())
            .setSeries(typical.getSeries())
            .setBeforeBytesPerSecond(typical.getBefore())
            .setAfterBytesPerSecond(typical.getAfter());
    return draft.setEvidence(
        hosts(hosts) + " slowed together " + fall.getClause() + "; " + typicalLoss(draft) + ".");
  }

  /** Hosts leave a finding one by one, but its record should tell of more than the last. */
  static Finding asAWhole(Finding last, FleetFault fault) {
    Finding widest = fault.hasWidest() ? fault.getWidest() : last;
    int hosts = Ints.max(last.getHosts(), fault.getMostHosts(), widest.getFormerHostsCount());
    Finding.Builder whole = widest.toBuilder().setHosts(hosts).clearRecovering();
    return (last.getCulprit().isEmpty()
            ? whole
            : whole.setEvidence(
                blame(
                    widest,
                    "harmed "
                        + (hosts == widest.getFormerHostsCount()
                            ? hosts(widest.getFormerHostsList())
                            : Units.count(hosts, "host")))))
        .build();
  }

  private static String blame(Finding typical, String harm) {
    return "The "
        + FindingText.culprit(typical)
        + " "
        + harm
        + (typical.hasSeries() && typical.hasAfterBytesPerSecond()
            ? "; " + typicalLoss(typical)
            : "")
        + ".";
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

  static double ratio(FindingOrBuilder finding) {
    return finding.hasAfterBytesPerSecond()
        ? finding.getAfterBytesPerSecond() / finding.getBeforeBytesPerSecond()
        : 0;
  }
}
