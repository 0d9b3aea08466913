package busgauge.collector.judge.findings;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;

import busgauge.collector.fleet.FindingIds;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.CardState;
import busgauge.state.Fault;
import busgauge.state.FleetFault;
import busgauge.state.PooledCard;
import busgauge.state.PooledFall;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The one finding for a culprit across the fleet. Its fault opens once enough hosts' faults blame
 * the culprit, or their small falls together do, and ends with the last of them. People are shown
 * it for as long as any of those is neither accepted nor retired.
 */
public record FleetWide(Fleet fleet, Thresholds thresholds, long nowMillis) {
  private static final String NO_CARD_LEFT = "no card's finding blames it any more";

  /** Enough for a median. */
  private static final int HOSTS_SAMPLED = 32;

  /**
   * All that a fleet-wide finding takes from a card. While it stays the same, none needs a review.
   */
  static List<Object> outline(CardState card) {
    return Stream.concat(
            card.getFaultsList().stream().map(Fault::getFinding), card.getFindingsList().stream())
        .filter(finding -> !finding.getCulprit().isEmpty())
        .<Object>map(
            finding ->
                List.of(
                    SubjectKey.culprit(finding),
                    finding.getRecovering(),
                    Math.round(100 * FleetText.ratio(finding))))
        .toList();
  }

  /** The reason for closing after these events of a card, whose finding may have been the last. */
  static String reasonAfter(List<FindingEvent> events, SubjectKey culprit) {
    return events.stream()
        .filter(
            event ->
                event.getType() == EVENT_TYPE_CLOSED
                    && SubjectKey.culprit(event.getFinding()).equals(culprit))
        .map(event -> "on its last card, " + event.getReason())
        .findFirst()
        .orElse(NO_CARD_LEFT);
  }

  public List<FindingEvent> review(SubjectKey culprit) {
    return review(culprit, "", NO_CARD_LEFT);
  }

  /**
   * Opens, updates or closes a culprit's finding, after its cards' faults or its pooled fall
   * changed.
   */
  public List<FindingEvent> review(SubjectKey culprit, String openingReason, String closingReason) {
    Subject stored = fleet.get(culprit);
    FleetFault.Builder fault = stored.getFleetFault().toBuilder();
    Set<String> faulty = fleet.hostsAtFault(culprit);
    boolean lasts =
        fault.getPooled().getCardsCount() > 0
            || faulty.size() >= (fault.hasIdentity() ? 1 : thresholds.fleetHosts());
    if (!lasts && !Subjects.exists(stored)) {
      return List.of();
    }
    Subject.Builder after = Subject.newBuilder();
    if (lasts) {
      if (!fault.hasIdentity()) {
        Finding first =
            OpenFindings.continuing(
                Finding.getDefaultInstance(),
                describe(culprit, true, fault.getPooled().getCardsList(), fault.getPooled()),
                nowMillis);
        fault.setIdentity(FindingIds.identity(first)).setFewestHosts(thresholds.fleetHosts());
      }
      List<PooledCard> pooled =
          PooledAcceptance.hides(fault, culprit, thresholds)
              ? List.of()
              : fault.getPooled().getCardsList().stream()
                  .filter(
                      card ->
                          !faulty.contains(card.getHost())
                              && Subjects.evidence(
                                      fleet.get(SubjectKey.card(card.getHost(), card.getPci())))
                                  .hasLast())
                  .toList();
      if (!pooled.isEmpty() || !fleet.hostsBlaming(culprit).isEmpty()) {
        after.setFleetFinding(
            OpenFindings.continuing(
                fault.getIdentity(),
                describe(culprit, false, pooled, fault.getPooled()),
                nowMillis));
        noteExtent(culprit, fault, after.getFleetFinding());
      }
      after.setFleetFault(fault);
    }
    OpenFindings shown =
        new OpenFindings(
            Lists.transform(
                Subjects.findings(stored),
                last -> FleetText.asAWhole(last, stored.getFleetFault())),
            nowMillis);
    shown.replaceWith(Subjects.findings(after.build()), openingReason, finding -> closingReason);
    if (!after.build().equals(stored)) {
      fleet.put(culprit, after.build());
    }
    return shown.events();
  }

  private void noteExtent(SubjectKey culprit, FleetFault.Builder fault, Finding now) {
    Set<String> hosts = new TreeSet<>(fault.getWidest().getFormerHostsList());
    hosts.addAll(now.getPooledHostsList());
    Iterables.addAll(
        hosts, Iterables.limit(fleet.hostsBlaming(culprit).elementSet(), Fleet.MOST_HOSTS_ASKED));
    Finding widest =
        !fault.hasWidest() || now.getHosts() >= fault.getMostHosts() ? now : fault.getWidest();
    fault
        .setMostHosts(Math.max(fault.getMostHosts(), now.getHosts()))
        .setWidest(
            widest.toBuilder()
                .clearFormerHosts()
                .addAllFormerHosts(Iterables.limit(hosts, Fleet.MOST_HOSTS_ASKED)));
  }

  /** Applies another {@code --fleet-hosts} to every culprit. */
  public List<FindingEvent> reviewAll() {
    List<FindingEvent> events = new ArrayList<>();
    for (SubjectKey culprit : fleet.culprits()) {
      Subject stored = fleet.get(culprit);
      FleetFault fault = stored.getFleetFault();
      int mostHosts = Math.max(fault.getMostHosts(), fleet.hostsAtFault(culprit).size());
      if (fault.getPooled().getCardsCount() == 0
          && fault.getFewestHosts() != thresholds.fleetHosts()
          && mostHosts < thresholds.fleetHosts()) {
        fleet.put(culprit, stored.toBuilder().clearFleetFault().build());
        events.addAll(review(culprit, "", "fewer hosts have it than --fleet-hosts asks for"));
      } else if (!fault.hasIdentity()) {
        events.addAll(review(culprit));
      }
    }
    return events;
  }

  private Finding.Builder describe(
      SubjectKey culprit, boolean acceptedToo, List<PooledCard> pooled, PooledFall fall) {
    Set<String> blaming =
        acceptedToo ? fleet.hostsAtFault(culprit) : fleet.hostsBlaming(culprit).elementSet();
    Set<String> hosts = new TreeSet<>(blaming);
    pooled.forEach(card -> hosts.add(card.getHost()));
    List<Finding> sample =
        blaming.stream()
            .limit(HOSTS_SAMPLED)
            .flatMap(host -> fleet.slotsOf(host).stream())
            .map(fleet::get)
            .map(subject -> acceptedToo ? Subjects.anyCard(subject) : subject.getCard())
            .flatMap(
                card ->
                    acceptedToo
                        ? card.getFaultsList().stream().map(Fault::getFinding)
                        : card.getFindingsList().stream())
            .filter(found -> SubjectKey.culprit(found).equals(culprit))
            .toList();
    Finding.Builder draft =
        blaming.size() >= pooled.size()
            ? FleetText.ofCards(sample, fleet.hostsBlaming(culprit).size() + pooled.size(), hosts)
            : FleetText.ofPool(culprit, pooled, fall, hosts);
    return draft
        .setHosts(hosts.size())
        .addAllPooledHosts(
            pooled.isEmpty() ? List.of() : Iterables.limit(hosts, Fleet.MOST_HOSTS_ASKED));
  }
}
