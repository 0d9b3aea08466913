package busgauge.collector.detect.findings;

import static java.util.Comparator.comparingLong;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingOrBuilder;
import com.google.common.collect.Iterables;
import com.google.common.collect.SortedMultiset;
import java.util.List;

/** One finding for a driver, kernel, BIOS or chipset that many hosts' findings blame. */
public final class FleetWide {

  private static final int HOSTS_NAMED = 3;

  private FleetWide() {}

  /** Opens, updates or closes a culprit's finding, after some card's findings changed. */
  public static List<FindingEvent> review(
      Fleet fleet, SubjectKey culprit, int fewestHosts, long nowMillis) {
    Subject open = fleet.get(culprit);
    SortedMultiset<String> blaming = fleet.hostsBlaming(culprit);
    if (!open.hasFleetFinding() && blaming.elementSet().size() < fewestHosts) {
      return List.of();
    }
    OpenFindings findings = new OpenFindings(Subjects.findings(open), nowMillis);
    if (blaming.isEmpty()) {
      findings.closeAll("no card suffers from it any more");
      fleet.put(culprit, Subjects.NONE);
    } else {
      Finding.Builder draft =
          open.hasFleetFinding() ? open.getFleetFinding().toBuilder() : first(fleet, culprit);
      findings.raise(
          draft.setHosts(blaming.elementSet().size()).setEvidence(evidence(draft, blaming)));
      fleet.put(culprit, Subject.newBuilder().setFleetFinding(findings.all().get(0)).build());
    }
    return findings.events();
  }

  private static String evidence(FindingOrBuilder finding, SortedMultiset<String> blaming) {
    int hosts = blaming.elementSet().size();
    return "The "
        + Fact.blamedAs(finding.getCause()).orElseThrow().noun()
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
        + ".";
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

  /** It takes its onset and figures from the finding that began first. */
  private static Finding.Builder first(Fleet fleet, SubjectKey key) {
    return fleet.hostsBlaming(key).elementSet().stream()
        .flatMap(host -> fleet.cardsOf(host).stream())
        .flatMap(card -> card.getFindingsList().stream())
        .filter(found -> SubjectKey.culprit(found).equals(key))
        .min(comparingLong(Finding::getOnsetUnixMillis))
        .orElseThrow()
        .toBuilder()
        .clearHost()
        .clearPci()
        .clearFollows();
  }
}
