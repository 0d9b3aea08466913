package busgauge.collector.judge.machine;

import static busgauge.state.Shape.SHAPE_SHORTFALL;
import static busgauge.state.Yardstick.YARDSTICK_HOST_RATE;
import static busgauge.state.Yardstick.YARDSTICK_LIKE_HOSTS;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.Method.METHOD_ALL_CARDS;

import busgauge.collector.fleet.Topic;
import busgauge.collector.history.Periods;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.cause.Blame;
import busgauge.collector.judge.cause.SuspectSearch;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.OpenFalls;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.format.Units;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.v1.Cause;
import busgauge.v1.Finding;
import java.util.List;
import java.util.Optional;

/** What the findings about several cards have in common. Each stands under one of its cards. */
final class JointFindings {
  private JointFindings() {}

  static Optional<Fault> held(CardDraft draft, Topic topic) {
    return draft.faults().stream()
        .filter(fault -> Topic.of(fault.getFinding()) == topic)
        .findFirst();
  }

  /** A change that came with the worst fall is the cause, and otherwise {@code fallback} is. */
  static void raise(
      CardDraft holder,
      List<CardDraft> cards,
      Fall worst,
      List<Fall> falls,
      Cause fallback,
      String evidence) {
    boolean byOthers = worst.getShape() == SHAPE_SHORTFALL;
    Finding.Builder draft =
        OpenFindings.draft(
                byOthers ? FINDING_KIND_OUTLIER : FINDING_KIND_DROP,
                fallback,
                worst.getOnsetUnixMillis(),
                evidence)
            .setRecovering(falls.stream().allMatch(Fall::getRecovering));
    if (worst.hasSeries()) {
      draft
          .setSeries(worst.getSeries())
          .setBeforeBytesPerSecond(worst.getBefore())
          .setAfterBytesPerSecond(worst.getAfter());
    }
    if (worst.hasSeries() && !byOthers) {

      SuspectSearch inquiry = SuspectSearch.into(card(cards, worst.getPci()), worst);
      Blame blame = Blame.among(inquiry, inquiry.suspects());
      (blame.cause() == CAUSE_UNKNOWN && blame.culprit().isEmpty()
              ? new Blame(fallback, "", blame.clause())
              : blame)
          .applyTo(draft);
    }
    holder.raise(draft, falls);
  }

  /**
   * Closes the card's finding on the topic, if it has one. {@code left} are the host's open falls.
   */
  static void close(
      CardDraft holder, List<CardDraft> cards, Topic topic, List<Fall> left, String recovery) {
    held(holder, topic)
        .ifPresent(
            fault -> {
              boolean goesOn =
                  fault.getFallsList().stream()
                      .anyMatch(
                          fall ->
                              left.stream()
                                  .anyMatch(
                                      other ->
                                          other.getPci().equals(fall.getPci())
                                              && SeriesId.of(other).equals(SeriesId.of(fall))));
              String reason =
                  goesOn
                      ? "it is part of another card's finding"
                      : fault.getFallsList().stream()
                          .flatMap(fall -> ending(cards, fall).stream())
                          .findFirst()
                          .orElse(recovery);
              holder.close(finding -> Topic.of(finding) == topic, reason);
            });
  }

  private static Optional<String> ending(List<CardDraft> cards, Fall fall) {
    for (String pci : ends(fall)) {
      Optional<Periods> periods =
          cards.stream()
              .filter(draft -> draft.card.getPci().equals(pci))
              .findFirst()
              .map(draft -> draft.evidence().periods);
      if (periods
          .filter(its -> Periods.sameCard(its.at(fall.getOnsetUnixMillis()), its.latest()))
          .isEmpty()) {
        return Optional.of("the card " + pci + " has left");
      }
    }
    return OpenFalls.ending(card(cards, fall.getPci()), List.of(fall));
  }

  static CardDraft card(List<CardDraft> cards, String pci) {
    return cards.stream()
        .filter(draft -> draft.card.getPci().equals(pci))
        .findFirst()
        .orElseThrow();
  }

  /** Such as {@code 13.10 GB/s, against 52.40 before}. */
  static String rates(Fall fall) {
    return Units.gigabytes(fall.getAfter())
        + " GB/s, against "
        + Units.gigabytes(fall.getBefore())
        + " "
        + yardstick(fall);
  }

  /** Where the fall's higher level comes from. */
  static String yardstick(Fall fall) {
    if (fall.getShape() != SHAPE_SHORTFALL) {
      return "before";
    }
    if (fall.getYardstick() == YARDSTICK_HOST_RATE) {
      return "between these cards and the host";
    }
    if (fall.getYardstick() == YARDSTICK_LIKE_HOSTS
        || fall.getSeries().getMethod() == METHOD_ALL_CARDS) {
      return "on like hosts";
    }
    return fall.hasSeries() ? "between other cards" : "on its siblings";
  }

  /** The cards that may be at fault. */
  static List<String> ends(Fall fall) {
    return fall.getSeries().getPeerPci().isEmpty()
        ? List.of(fall.getPci())
        : List.of(fall.getPci(), fall.getSeries().getPeerPci());
  }
}
