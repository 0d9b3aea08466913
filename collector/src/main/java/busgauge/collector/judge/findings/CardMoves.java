package busgauge.collector.judge.findings;

import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.Follows.FOLLOWS_CARD;
import static busgauge.v1.Follows.FOLLOWS_SLOT;
import static busgauge.v1.Follows.FOLLOWS_UNSPECIFIED;
import static java.util.Comparator.comparingLong;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Topic;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Fault;
import busgauge.state.FormerCard;
import busgauge.v1.Finding;
import busgauge.v1.FindingKind;
import busgauge.v1.Follows;
import busgauge.v1.Run;
import com.google.common.collect.Lists;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Follows cards by UUID, to tell whether a fault went with the card or stayed with the slot. */
public final class CardMoves {
  private static final Set<FindingKind> OF_HARDWARE =
      EnumSet.of(
          FINDING_KIND_DROP,
          FINDING_KIND_OUTLIER,
          FINDING_KIND_LINK_DEGRADED,
          FINDING_KIND_LINK_ERRORS,
          FINDING_KIND_CORRUPT);

  private CardMoves() {}

  /** What a slot remembers of its card once that has left. */
  public static FormerCard asFormer(CardStateOrBuilder card, List<Finding> open) {
    return FormerCard.newBuilder().setUuid(Cards.uuid(card)).setWasFaulty(faulty(open)).build();
  }

  /** Unspecified unless a move has shown that the fault is in the card, or in the slot. */
  public static Follows follows(
      Fleet fleet, CardStateOrBuilder card, FindingKind kind, int confirmRuns) {
    String uuid = Cards.uuid(card);
    if (uuid.isEmpty() || !OF_HARDWARE.contains(kind)) {
      return FOLLOWS_UNSPECIFIED;
    }
    FormerCard former = card.getFormer();
    boolean stayed =
        former.getWasFaulty()
            && !former.getUuid().equals(uuid)
            && (kind == FINDING_KIND_CORRUPT || former.getRunsSince() >= confirmRuns);
    boolean came = cameFaulty(fleet, card);
    if (stayed == came) {
      return FOLLOWS_UNSPECIFIED;
    }
    return came ? FOLLOWS_CARD : FOLLOWS_SLOT;
  }

  /** Whether this slot's card had a fault in the slot that it came from. */
  static boolean cameFaulty(Fleet fleet, CardStateOrBuilder card) {
    String uuid = Cards.uuid(card);
    return fleet.slotsThatHad(uuid).stream()
        .filter(slot -> !SubjectKey.of(slot).equals(SubjectKey.of(card)))
        .anyMatch(
            slot ->
                slot.getFormer().getUuid().equals(uuid)
                    ? slot.getFormer().getWasFaulty()
                    : (card.hasFormer()
                            || card.getFirstRunUnixMillis() > slot.getLast().getTimeUnixMillis())
                        && faulty(Lists.transform(slot.getFaultsList(), Fault::getFinding)));
  }

  /** The slot in which this one's card has been seen since. */
  public static Optional<CardState> movedTo(Fleet fleet, CardState card) {
    return fleet.slotsThatHad(Cards.uuid(card)).stream()
        .filter(
            slot ->
                Cards.uuid(slot).equals(Cards.uuid(card))
                    && arrivedAfter(slot, card)
                    && slot.getLast().getTimeUnixMillis() > card.getLast().getTimeUnixMillis())
        .max(comparingLong(slot -> slot.getLast().getTimeUnixMillis()));
  }

  private static boolean faulty(List<Finding> open) {
    return open.stream()
        .anyMatch(
            finding -> OF_HARDWARE.contains(finding.getKind()) && Topic.of(finding) == Topic.OWN);
  }

  /**
   * A slot that had the UUID at the same time has another card: some drivers derive it from the
   * address.
   */
  private static boolean arrivedAfter(CardState slot, CardStateOrBuilder from) {
    return slot.hasFormer() || slot.getFirstRunUnixMillis() > from.getLast().getTimeUnixMillis();
  }

  /** Whether a later run of the same host shows this slot's card at another address. */
  public static boolean changedAddress(CardState slot, Run run) {
    return !run.getCard().getUuid().isEmpty()
        && run.getCard().getUuid().equals(Cards.uuid(slot))
        && !slot.getPci().equals(run.getCard().getPci())
        && !run.getHostCardsList().contains(slot.getPci())
        && slot.getLast().getTimeUnixMillis() < run.getTimeUnixMillis();
  }
}
