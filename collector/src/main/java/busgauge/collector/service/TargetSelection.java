package busgauge.collector.service;

import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.model.Pcie;
import busgauge.state.CardState;
import busgauge.v1.Finding;
import busgauge.v1.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What the words of an accept or a retire stand for.
 *
 * @param hosts those that were named as a whole
 * @param cards theirs, and those named by address, by UUID or by a finding's id
 * @param byFinding those of the cards that were named only by a finding's id
 */
record TargetSelection(
    String words,
    Set<String> hosts,
    List<CardState> cards,
    Set<SubjectKey> byFinding,
    Set<String> findingIds) {
  static TargetSelection of(FleetSnapshot fleet, List<String> words) {
    if (words.isEmpty() || words.contains("")) {
      throw ServiceException.invalid("name a host");
    }
    String pci = words.size() == 2 ? Pcie.address(words.get(1)).orElse(words.get(1)) : "";
    if (Pcie.address(pci).isPresent() || fleet.card(words.get(0), pci).hasLast()) {
      Target target = Target.newBuilder().setName(words.get(0)).setPci(pci).build();
      // A slot whose card has moved on is shown nowhere, but can be named.
      List<CardState> cards =
          fleet.card(words.get(0), pci).hasLast()
              ? List.of(fleet.card(words.get(0), pci))
              : Targets.cards(fleet, target);
      if (cards.isEmpty()) {
        throw Targets.unknown(target);
      }
      return new TargetSelection(words.get(0) + " " + pci, Set.of(), cards, Set.of(), Set.of());
    }
    Set<String> hosts = new TreeSet<>();
    Set<SubjectKey> cards = new TreeSet<>(SubjectKey.ORDER);
    List<Finding> findings = new ArrayList<>();
    for (String word : words) {
      List<HostSnapshot> named = new HostNames(List.of(word), fleet).present();
      named.forEach(
          host -> {
            hosts.add(host.name());
            host.slots().values().forEach(card -> cards.add(SubjectKey.of(card)));
          });
      if (named.isEmpty()) {
        findOther(fleet, word, cards, findings);
      }
    }
    Set<SubjectKey> byFinding =
        findings.stream()
            .filter(finding -> !finding.getPci().isEmpty())
            .map(SubjectKey::owner)
            .filter(key -> !cards.contains(key))
            .collect(toSet());
    cards.addAll(byFinding);
    return new TargetSelection(
        String.join(" ", words),
        hosts,
        cards.stream().map(key -> fleet.card(key.name(), key.part())).toList(),
        byFinding,
        findings.stream().map(Finding::getId).collect(toSet()));
  }

  /** A fleet-wide finding's id stands for its cards' findings too. */
  private static void findOther(
      FleetSnapshot fleet, String word, Set<SubjectKey> cards, List<Finding> findings) {
    Optional<Finding> finding =
        fleet.allFindings().filter(open -> open.getId().equals(word)).findFirst();
    if (finding.isPresent()) {
      findings.add(finding.get());
      if (finding.get().getHost().isEmpty()) {
        fleet.blaming(finding.get()).forEach(findings::add);
      }
      return;
    }
    Target target = Target.newBuilder().setName(word).build();
    if (Targets.cards(fleet, target).isEmpty()) {
      throw Targets.unknown(target);
    }
    Targets.cards(fleet, target).forEach(card -> cards.add(SubjectKey.of(card)));
  }

  /** For a card's finding, or a pooled one, which is chosen with all of its hosts. */
  boolean includes(Finding finding) {
    return findingIds.contains(finding.getId())
        || (finding.getHost().isEmpty()
            ? hosts.containsAll(finding.getPooledHostsList())
            : !byFinding.contains(SubjectKey.owner(finding)));
  }

  /** A finding's id stands for that finding alone. */
  boolean includesAdviceOf(CardState card) {
    return !byFinding.contains(SubjectKey.of(card));
  }
}
