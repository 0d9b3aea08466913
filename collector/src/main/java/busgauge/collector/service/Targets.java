package busgauge.collector.service;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.model.Pcie;
import busgauge.state.CardState;
import busgauge.v1.Target;
import java.util.List;

/**
 * Finds the cards that an operator means by a host's name, a UUID or a finding's id, and perhaps an
 * address.
 */
public final class Targets {
  private Targets() {}

  /** The present cards that a target names, which may be none. */
  public static List<CardState> cards(FleetSnapshot fleet, Target target) {
    List<CardState> named = fleet.host(target.getName()).cards();
    if (named.isEmpty() && !target.getName().isEmpty()) {
      named =
          new HostNames(List.of(target.getName()), fleet)
              .present().stream().flatMap(host -> host.cards().stream()).toList();
    }
    if (named.isEmpty() && !target.getName().isEmpty()) {
      named =
          fleet.cards().stream()
              .filter(
                  card ->
                      Cards.facts(card).getCard().getUuid().equalsIgnoreCase(target.getName())
                          || card.getFindingsList().stream()
                              .anyMatch(finding -> finding.getId().equals(target.getName())))
              .toList();
    }
    return named.stream().filter(card -> fits(target, card.getPci())).toList();
  }

  static boolean fits(Target target, String pci) {
    return target.getPci().isEmpty() || pci.equals(address(target));
  }

  static ServiceException unknown(Target target) {
    return ServiceException.notFound(
        target.getPci().isEmpty()
            ? "no host or card is called " + target.getName()
            : target.getName() + " has no card at " + target.getPci());
  }

  private static String address(Target target) {
    return Pcie.address(target.getPci()).orElse(target.getPci());
  }
}
