package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Cause.CAUSE_HOST_MEMORY;
import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_PLACEMENT;
import static busgauge.v1.Cause.CAUSE_THROTTLE;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static java.util.Comparator.comparing;

import busgauge.collector.detect.cause.Blame;
import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.pooled.PooledFalls;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import busgauge.v1.Finding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Gathers a card's falls into a drop finding for each fault. */
final class DropFindings {
  private record Fallen(SeriesState state, Bound bound, Fall fall) {
    /** 0.1.0 kept in {@code before} the level just before the fall, and no top. */
    double before() {
      return fall.getTop() == 0 ? state.getBaseline() : fall.getBefore();
    }

    double ratio() {
      return fall.getAfter() / before();
    }
  }

  private DropFindings() {}

  static void review(Review review) {
    Map<Integer, List<Fallen>> byFault = new TreeMap<>();
    for (SeriesState state : review.card.getSeriesList()) {
      state
          .getFallsList()
          .forEach(
              fall ->
                  byFault
                      .computeIfAbsent(fall.getFault(), unused -> new ArrayList<>())
                      .add(new Fallen(state, Cards.bound(review.card, state), fall)));
    }
    review.close(
        finding ->
            OpenFindings.own(FINDING_KIND_DROP).test(finding)
                && !byFault.containsKey(finding.getFault()),
        "the bandwidth is back");
    byFault.forEach((fault, fallen) -> review.raise(describe(review, fallen).setFault(fault)));
  }

  private static Finding.Builder describe(Review review, List<Fallen> fallen) {
    // The finding names the steadiest kind of series that fell, and of those the one that lost
    // most.
    Fallen worst =
        Collections.min(fallen, comparing(Fallen::bound).thenComparingDouble(Fallen::ratio));
    Fall fall = worst.fall();
    long others = fallen.stream().map(each -> each.state().getSeries()).distinct().count() - 1;
    String evidence =
        SeriesNames.heading(worst.state().getSeries())
            + (fall.getFlickers() ? " keep falling " : fall.getGradual() ? " sank " : " fell ")
            + (fall.getFault() > 0 && worst.state().getFallsCount() > 1 ? "a further " : "")
            + Units.percent(1 - worst.ratio())
            + " from "
            + Units.gigabytes(worst.before())
            + " to "
            + Units.gigabytes(fall.getAfter())
            + " GB/s"
            + (fall.getFlickers() ? " between good runs" : "")
            + (others > 0 ? ", with " + others + " other series" : "")
            + ".";
    long onset =
        fallen.stream().mapToLong(each -> each.fall().getOnsetUnixMillis()).min().orElseThrow();
    Finding.Builder finding =
        blame(review, worst, fallen)
            .applyTo(
                OpenFindings.draft(FINDING_KIND_DROP, CAUSE_UNKNOWN, onset, evidence)
                    .setSeries(worst.state().getSeries())
                    .setBeforeBytesPerSecond(worst.before())
                    .setAfterBytesPerSecond(fall.getAfter()));
    boolean recovering =
        fallen.stream()
            .map(Fallen::fall)
            .allMatch(
                each -> each.getGoodRuns() > (each.getFlickers() ? Flicker.CLEAN_RUNS / 4 : 0));
    return recovering
        ? finding.setRecovering(true).setEvidence(finding.getEvidence() + " It is recovering.")
        : finding;
  }

  private static Blame blame(Review review, Fallen worst, List<Fallen> fallen) {
    // A series that was confirmed by a slower rule may have missed the change that another saw.
    List<Change> suspects =
        Stream.concat(Stream.of(worst), fallen.stream())
            .map(each -> each.fall().getSuspectsList())
            .filter(changes -> !changes.isEmpty())
            .findFirst()
            .orElse(List.of());
    if (worst.state().getMoved().getBadRuns() > 0) {
      return new Blame(
          CAUSE_PLACEMENT,
          "",
          "as "
              + PlacementChanges.describe(worst.state())
              + (suspects.isEmpty() ? "" : " when " + Changes.describe(suspects)));
    }
    if (worst.bound() == Bound.HOST && suspects.size() == 1 && Changes.isShared(suspects.get(0))) {
      // Such a fall is confirmed only by other hosts that had it with the same change, or by its
      // size.
      return new Blame(
          suspects.get(0).getCause(),
          suspects.get(0).getTo(),
          "when " + Changes.describe(suspects));
    }
    if (PooledFalls.siteShares(
        review.fleet, review.card, worst.fall().getOnsetUnixMillis(), 1 - worst.ratio())) {
      return new Blame(CAUSE_UNKNOWN, "", "when hosts that changed nothing slowed too");
    }
    Blame blame = Blame.among(review, suspects, worst.state().getSeries(), worst.fall());
    if (blame.cause() != CAUSE_UNKNOWN) {
      return blame;
    }
    if (review.finding(FINDING_KIND_LINK_ERRORS).isPresent()) {
      return new Blame(CAUSE_LINK_ERRORS, "", "while the link counts errors");
    }
    if (!worst.fall().getThrottle().isEmpty()) {
      return new Blame(CAUSE_THROTTLE, worst.fall().getThrottle(), "while the card is throttled");
    }
    if (!suspects.isEmpty()) {
      return blame;
    }
    if (worst.bound() == Bound.PINNED
        && fallen.stream().allMatch(each -> each.fall().getLinkWell())) {
      return new Blame(
          CAUSE_HOST_MEMORY,
          "",
          "though the link alone is as fast as before and no other work shows");
    }
    return new Blame(
        CAUSE_UNKNOWN,
        "",
        worst.fall().getGradual() ? "by degrees" : "though no known fact changed");
  }
}
