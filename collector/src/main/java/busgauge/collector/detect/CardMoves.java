package busgauge.collector.detect;

import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.Follows.FOLLOWS_CARD;
import static busgauge.v1.Follows.FOLLOWS_SLOT;
import static busgauge.v1.Follows.FOLLOWS_UNSPECIFIED;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static java.util.Comparator.comparingLong;

import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.FormerCard;
import busgauge.v1.FindingKind;
import busgauge.v1.Follows;
import busgauge.v1.Run;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/** Follows cards by UUID, to tell whether a fault went with the card or stayed with the slot. */
final class CardMoves {
  private static final Set<FindingKind> OF_HARDWARE =
      EnumSet.of(
          FINDING_KIND_DROP,
          FINDING_KIND_OUTLIER,
          FINDING_KIND_LINK_DEGRADED,
          FINDING_KIND_LINK_ERRORS,
          FINDING_KIND_CORRUPT);

  private CardMoves() {}

  /** Call it before the run is recorded. */
  static void notice(Review review, Run run) {
    CardState.Builder card = review.card;
    String before = uuid(card);
    if (!before.isEmpty()
        && !run.getCard().getUuid().isEmpty()
        && !before.equals(run.getCard().getUuid())) {
      if (!card.getVacated()) {
        leave(card);
      }
      card.clearAcceptedOutlier().clearAcceptedLinkBytesPerSecond();
      review.close(FINDING_KIND_CORRUPT, "the card was replaced");
    }
    if (card.hasFormer() && run.getStatus() != RUN_STATUS_BUSY) {
      card.getFormerBuilder().setRunsSince(card.getFormer().getRunsSince() + 1);
    }
  }

  /** Remembers the slot's present card as its former one. */
  static void leave(CardState.Builder card) {
    card.setFormer(FormerCard.newBuilder().setUuid(uuid(card)).setWasFaulty(faulty(card)));
  }

  static Follows follows(Review review, FindingKind kind) {
    String uuid = uuid(review.card);
    if (uuid.isEmpty() || !OF_HARDWARE.contains(kind)) {
      return FOLLOWS_UNSPECIFIED;
    }
    FormerCard former = review.card.getFormer();
    boolean stayed =
        former.getWasFaulty()
            && !former.getUuid().equals(uuid)
            && (kind == FINDING_KIND_CORRUPT
                || former.getRunsSince() >= review.thresholds.confirmRuns());
    boolean came =
        review.fleet.slotsThatHad(uuid).stream()
            .filter(slot -> !isSameSlot(slot, review.card))
            .anyMatch(
                slot ->
                    slot.getFormer().getUuid().equals(uuid)
                        ? slot.getFormer().getWasFaulty()
                        : faulty(slot));
    if (stayed == came) {
      return FOLLOWS_UNSPECIFIED;
    }
    return came ? FOLLOWS_CARD : FOLLOWS_SLOT;
  }

  /** The slot in which this one's card has been seen since. */
  static Optional<CardState> movedTo(Fleet fleet, CardState card) {
    return fleet.slotsThatHad(uuid(card)).stream()
        .filter(
            slot ->
                uuid(slot).equals(uuid(card))
                    && slot.getLast().getTimeUnixMillis() > card.getLast().getTimeUnixMillis())
        .max(comparingLong(slot -> slot.getLast().getTimeUnixMillis()));
  }

  static String uuid(CardStateOrBuilder card) {
    return card.getLast().getCard().getUuid().isEmpty()
        ? card.getMeasured().getCard().getUuid()
        : card.getLast().getCard().getUuid();
  }

  private static boolean isSameSlot(CardStateOrBuilder a, CardStateOrBuilder b) {
    return a.getHost().equals(b.getHost()) && a.getPci().equals(b.getPci());
  }

  private static boolean faulty(CardStateOrBuilder card) {
    return card.getFindingsList().stream()
        .anyMatch(finding -> OF_HARDWARE.contains(finding.getKind()));
  }
}
