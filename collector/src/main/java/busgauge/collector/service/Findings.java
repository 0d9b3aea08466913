package busgauge.collector.service;

import static busgauge.v1.Health.HEALTH_PENDING;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import busgauge.advice.AdviceText;
import busgauge.collector.fleet.SubjectKey;
import busgauge.format.ActionText;
import busgauge.format.FindingText;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.v1.CardStatus;
import busgauge.v1.Finding;
import busgauge.v1.HostStatus;
import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Gathers the findings in a status. */
public final class Findings {
  private Findings() {}

  /** A host's own, and then its cards'. */
  public static Stream<Finding> of(HostStatus host) {
    return Stream.concat(
        host.getFindingsList().stream(),
        host.getCardsList().stream().flatMap(card -> card.getFindingsList().stream()));
  }

  /** A host's own, and then those that one card has or is part of. */
  public static List<Finding> of(HostStatus host, CardStatus card) {
    return host.getFindingsCount() + card.getSharedFindingsCount() == 0
        ? card.getFindingsList()
        : ImmutableList.copyOf(
            Iterables.concat(
                host.getFindingsList(), card.getFindingsList(), card.getSharedFindingsList()));
  }

  /**
   * Those of some hosts, worst first. A fleet-wide finding takes the place of several of theirs,
   * and is added where they share a fall too small to show on any one card.
   */
  public static List<Finding> condensed(Collection<Finding> fleetWide, List<HostStatus> hosts) {
    List<Finding> own = hosts.stream().flatMap(Findings::of).toList();
    Multiset<SubjectKey> blamed = HashMultiset.create(Lists.transform(own, SubjectKey::culprit));
    Set<String> names = hosts.stream().map(HostStatus::getHost).collect(toSet());
    List<Finding> shared =
        fleetWide.stream()
            .filter(
                finding ->
                    blamed.count(SubjectKey.culprit(finding)) > 1
                        || finding.getPooledHostsList().stream().anyMatch(names::contains))
            .toList();
    Set<SubjectKey> covered = shared.stream().map(SubjectKey::culprit).collect(toSet());
    return Severity.worstFirst(
        Stream.concat(
            shared.stream(),
            own.stream().filter(finding -> !covered.contains(SubjectKey.culprit(finding)))));
  }

  /** Its cards, or the empty card for a host that has none. */
  public static List<CardStatus> rows(HostStatus host) {
    return host.getCardsCount() > 0
        ? host.getCardsList()
        : List.of(CardStatus.getDefaultInstance());
  }

  /** Without the entry that stands for no card. */
  public static long cards(List<HostStatus> hosts) {
    return hosts.stream()
        .flatMap(host -> host.getCardsList().stream())
        .filter(card -> !card.getCard().getPci().equals(Pcie.NO_CARD))
        .count();
  }

  /** All that there is to say beside a card's figures; empty where it is simply well. */
  public static String note(HostStatus host, CardStatus card) {
    StringJoiner note = new StringJoiner(", ");
    if (host.hasAbsence()) {
      note.add(ActionText.absence(host.getAbsence()));
    }
    of(host, card).forEach(finding -> note.add(FindingText.brief(finding)));
    if (card.getHealth() == HEALTH_PENDING && card.getMeasuredUnixMillis() > 0) {
      note.add(card.getPendingReason());
    } else if (card.getWatched()) {
      note.add("watched while a job uses it");
    } else if (card.hasCard() && card.getStatus() != RUN_STATUS_MEASURED) {
      note.add(
          Vocabulary.STATUS.word(card.getStatus())
              + ": "
              + Ascii.truncate(card.getDetail(), 80, "..."));
    }
    if (card.getBesideJob()) {
      note.add("measured beside a job");
    }
    if (card.getAdviceCount() > 0) {
      note.add(
          "advice: "
              + card.getAdviceList().stream()
                  .map(AdviceText::topic)
                  .distinct()
                  .collect(joining(" ")));
    }
    card.getAcceptedList().forEach(accepted -> note.add(ActionText.accepted(accepted)));
    return note.toString();
  }
}
