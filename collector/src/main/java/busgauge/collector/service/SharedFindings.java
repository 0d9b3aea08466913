package busgauge.collector.service;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Topic;
import busgauge.state.CardState;
import busgauge.state.Fault;
import busgauge.v1.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The findings that a card is part of, though they stand under another card or under the fleet. */
final class SharedFindings {
  private SharedFindings() {}

  static List<Finding> of(FleetSnapshot fleet, CardState card) {
    List<Finding> shared = new ArrayList<>();
    HostSnapshot host = fleet.host(card.getHost());
    for (Finding pooled : fleet.fleetFindings()) {
      // Where a host's own findings blame the culprit, they say which of its cards have it.
      if (pooled.getPooledHostsList().contains(card.getHost())
          && (pooled.getCulprit().isEmpty()
              || host.allFindings()
                  .noneMatch(own -> SubjectKey.culprit(own).equals(SubjectKey.culprit(pooled))))) {
        shared.add(pooled);
      }
    }
    for (CardState other : host.slots().values()) {
      for (Finding finding : other.getFindingsList()) {
        if (!other.getPci().equals(card.getPci())
            && cardsOf(other, finding).contains(card.getPci())) {
          shared.add(finding);
        }
      }
    }
    return shared;
  }

  /** The addresses of the cards that one of a card's findings is about. */
  static Set<String> cardsOf(CardState holder, Finding finding) {
    Set<String> cards = new TreeSet<>(List.of(finding.getPci()));
    for (Fault fault : holder.getFaultsList()) {
      if (Topic.same(fault.getFinding(), finding)) {
        fault
            .getFallsList()
            .forEach(fall -> cards.addAll(List.of(fall.getPci(), fall.getSeries().getPeerPci())));
      }
    }
    cards.remove("");
    return cards;
  }
}
