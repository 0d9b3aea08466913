package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_BIOS;
import static busgauge.v1.Cause.CAUSE_CHIPSET;
import static busgauge.v1.Cause.CAUSE_DRIVER;
import static busgauge.v1.Cause.CAUSE_KERNEL;
import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;
import static java.util.Comparator.comparingLong;

import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.state.CardState;
import busgauge.state.Subject;
import busgauge.v1.Cause;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingOrBuilder;
import com.google.common.collect.Iterables;
import com.google.common.collect.SortedMultiset;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One finding for a driver, kernel, BIOS or chipset that many hosts' findings blame. */
final class FleetWide {
  static final Set<Cause> CAUSES = Set.of(CAUSE_DRIVER, CAUSE_KERNEL, CAUSE_BIOS, CAUSE_CHIPSET);

  private static final int HOSTS_NAMED = 3;

  private FleetWide() {}

  /** Looks again at each culprit that a card blamed before or blames now. */
  static void review(
      Fleet fleet,
      Thresholds thresholds,
      CardState before,
      CardState after,
      long nowMillis,
      List<FindingEvent> events) {
    for (SubjectKey key :
        Stream.concat(Fleet.blames(before), Fleet.blames(after)).distinct().toList()) {
      Subject open = fleet.get(key);
      SortedMultiset<String> blaming = fleet.blaming(key);
      if (blaming.isEmpty() && open.hasFleetFinding()) {
        fleet.put(key, Subject.getDefaultInstance());
        events.add(
            Review.event(
                EVENT_TYPE_CLOSED,
                nowMillis,
                open.getFleetFinding(),
                "no card suffers from it any more"));
      } else if (open.hasFleetFinding() || blaming.elementSet().size() >= thresholds.fleetHosts()) {
        Finding.Builder finding =
            open.hasFleetFinding()
                ? open.getFleetFinding().toBuilder()
                : first(fleet, key).setOpenedUnixMillis(nowMillis);
        int hosts = blaming.elementSet().size();
        finding
            .setHosts(hosts)
            .setEvidence(
                "The "
                    + Changes.noun(finding.getCause())
                    + " "
                    + finding.getCulprit()
                    + " harms "
                    + Units.count(blaming.size(), "card")
                    + " in "
                    + Units.count(hosts, "host")
                    + " ("
                    + String.join(", ", Iterables.limit(blaming.elementSet(), HOSTS_NAMED))
                    + (hosts > HOSTS_NAMED ? " and others)" : ")")
                    + example(finding)
                    + ".");
        fleet.put(key, Subject.newBuilder().setFleetFinding(finding).build());
        if (!open.hasFleetFinding()) {
          events.add(Review.event(EVENT_TYPE_OPENED, nowMillis, finding.build(), ""));
        }
      }
    }
  }

  private static String example(FindingOrBuilder finding) {
    return !finding.hasSeries()
        ? ""
        : "; on the first, "
            + SeriesNames.name(finding.getSeries())
            + " reached "
            + Units.gigabytes(finding.getAfterBytesPerSecond())
            + " GB/s instead of "
            + Units.gigabytes(finding.getBeforeBytesPerSecond());
  }

  /** The earliest card's finding lends its onset and figures. */
  private static Finding.Builder first(Fleet fleet, SubjectKey key) {
    Finding.Builder finding =
        fleet.blaming(key).elementSet().stream()
            .flatMap(host -> fleet.cardsOf(host).stream())
            .flatMap(card -> card.getFindingsList().stream())
            .filter(found -> SubjectKey.culprit(found).equals(key))
            .min(comparingLong(Finding::getOnsetUnixMillis))
            .orElseThrow()
            .toBuilder()
            .clearHost()
            .clearPci()
            .clearFollows();
    return finding.setNextCheck(NextCheck.of(finding));
  }
}
