package busgauge.collector.detect.bandwidth;

import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static java.util.Comparator.comparingInt;

import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.model.Slowness;
import busgauge.state.Fall;
import busgauge.state.FallOrBuilder;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import busgauge.v1.Finding;
import java.util.List;

/** Records a fall that one of the rules has confirmed, and decides which fault it belongs to. */
final class Falls {
  private Falls() {}

  /** {@code withEvent} is false for a fall that came by degrees, which is never a second fault. */
  static void confirm(
      Review review,
      SeriesState.Builder state,
      Witnesses witnesses,
      Fall.Builder fall,
      boolean withEvent) {
    int fault =
        review.findings().stream()
            .filter(OpenFindings.own(FINDING_KIND_DROP))
            .max(comparingInt(Finding::getFault))
            .map(
                open ->
                    open.getFault()
                        + (withEvent && isAnotherFault(review, state, fall, open) ? 1 : 0))
            .orElse(0);
    state.getDipsBuilder().setPresent((float) (1 - fall.getAfter() / fall.getBefore()));
    state
        .addFalls(
            fall.setConfirmed(true)
                .setFault(fault)
                .setTop(fall.getAfter())
                .setLinkWell(witnesses.linkWell())
                .setThrottle(
                    witnesses.throttle().equals(review.card.getUsualThrottle())
                        ? ""
                        : witnesses.throttle()))
        .clearLow()
        .clearLasting()
        .clearLastingScore();
  }

  static void confirm(Reading reading, Fall.Builder fall, boolean withEvent) {
    confirm(reading.review(), reading.state(), reading.witnesses(), fall, withEvent);
  }

  /** One fault is confirmed in some series later than in others, so a later onset is not enough. */
  private static boolean isAnotherFault(
      Review review, SeriesStateOrBuilder state, FallOrBuilder fall, Finding open) {
    if (fall.getOnsetUnixMillis() <= open.getOpenedUnixMillis()) {
      return false;
    }
    if (state.getFallsCount() > 0) {
      return true;
    }
    List<Fall> known =
        review.card.getSeriesList().stream()
            .flatMap(other -> other.getFallsList().stream())
            .filter(other -> other.getFault() == open.getFault())
            .toList();
    if (fall.getSuspectsCount() > 0
        && review.card.getChangeUnixMillis() > open.getOpenedUnixMillis()
        && known.stream()
            .noneMatch(other -> other.getSuspectsList().equals(fall.getSuspectsList()))) {
      return true;
    }
    boolean wellSince =
        state.getLasting().getOnsetUnixMillis() > open.getOpenedUnixMillis()
            && known.stream().noneMatch(Fall::getFlickers);
    return wellSince
        || fall.getAfter() / fall.getBefore()
            < Slowness.DEEP_RATIO * open.getAfterBytesPerSecond() / open.getBeforeBytesPerSecond();
  }
}
