package busgauge.collector.judge.cards;

import static busgauge.state.Shape.SHAPE_FLICKER;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;

import busgauge.collector.fleet.Topic;
import busgauge.collector.history.Circumstance;
import busgauge.collector.history.Periods;
import busgauge.collector.judge.findings.AcceptedFalls;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.FallText;
import busgauge.collector.judge.machine.LikePaths;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.model.Pcie;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.state.SeriesLevel;
import busgauge.v1.Series;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Works out what the views and like cards read of a card: its baselines, and when it was last
 * usable.
 */
public final class Levels {
  private Levels() {}

  /** After a run, or in a rejudge. What others reach is asked only for the series of a new run. */
  public static void refresh(CardDraft review) {
    refresh(review, !review.rejudging);
  }

  /** After a decision, which changes only what is shown. */
  public static void refreshShown(CardDraft review) {
    refresh(review, false);
  }

  private static void refresh(CardDraft review, boolean askOthers) {
    review.followMarkers();
    LikePaths paths = new LikePaths(review);
    Map<Series, SeriesLevel> known =
        Maps.uniqueIndex(review.card.getLevelsList(), SeriesLevel::getSeries);
    review
        .card
        .clearLevels()
        .clearUnusableReason()
        .setUsableUnixMillis(review.card.getMeasured().getTimeUnixMillis());
    for (SeriesCase series : review.evidence().levelled()) {
      if (series.history.recent().isEmpty()) {
        continue;
      }
      SeriesLevel.Builder level =
          known.getOrDefault(series.id.series(), SeriesLevel.getDefaultInstance()).toBuilder()
              .setSeries(series.id.series());
      List<Fall> falls = describe(review, series, level);
      if (askOthers && series.history.lastMillis() == review.nowMillis) {
        askOthers(review, paths, series, level.clearPeerRatio().clearOfOthers().clearOthers());
      }
      review.card.addLevels(level);
      if (series.bound.crossesLink()
          && !series.id.isJoint()
          && series.history.lastMillis() == review.card.getMeasured().getTimeUnixMillis()) {
        noteUsable(
            review,
            series,
            falls.isEmpty() ? series.norm.baseline() : falls.get(falls.size() - 1).getAfter());
      }
    }
  }

  /** Returns the series' open falls. */
  private static List<Fall> describe(
      CardDraft review, SeriesCase series, SeriesLevel.Builder level) {
    List<Fall> falls = new ArrayList<>();
    double top = series.norm.baseline();
    double accepted = 1;
    for (Fault fault : review.faults()) {
      for (Fall fall : fault.getFallsList()) {
        if (fault.getFinding().getKind() == FINDING_KIND_DROP
            && Topic.of(fault.getFinding()) == Topic.OWN
            && fall.getSeries().equals(series.id.series())
            && review.evidence().onPresentScale(fall)) {
          falls.add(fall);
          top = Math.max(top, fall.getBefore());
          accepted *=
              fall.getShape() != SHAPE_FLICKER
                      && AcceptedFalls.covers(review.card.getAcceptancesList(), fault, fall)
                  ? FallText.ratio(fall)
                  : 1;
        }
      }
    }
    Periods periods = review.evidence().periods;
    boolean standard =
        falls.isEmpty()
            && series.bound.crossesLink()
            && !series.id.isJoint()
            && !Pcie.degraded(periods.latest().getFacts().getLink());
    level
        .setBaseline(accepted * top)
        .setFirstBaseline(series.norm.firstBaseline())
        .setForPeers(standard ? (float) series.norm.baseline() : 0)
        .setAllowance(series.bound == Bound.PINNED ? (float) series.allowance() : 0);
    return falls;
  }

  private static void askOthers(
      CardDraft review, LikePaths paths, SeriesCase series, SeriesLevel.Builder level) {
    if (series.id.isJoint()) {
      LikePaths.Reached reached = paths.reach(series);
      level
          .setOfOthers((float) reached.level())
          .setOthers(reached.others())
          .setYardstick(reached.yardstick());
    } else if (series.bound.crossesLink() && series.norm.baseline() > 0) {
      review
          .fleet
          .peersOf(review.card, series.id.series())
          .ifPresent(
              peers ->
                  level
                      .setOfOthers((float) peers.healthy())
                      .setOthers(peers.cards() - 1)
                      .setPeerRatio(
                          peers.cards() > review.thresholds.minPeers()
                              ? series.latest().value() / peers.typical()
                              : 0));
    }
  }

  private static void noteUsable(CardDraft review, SeriesCase series, double level) {
    long millis = series.usableMillis(level);
    if (millis < review.card.getUsableUnixMillis()) {
      unusableSince(review, series, millis);
    }
  }

  /** Notes that load has excused all of a series' figures since then. */
  static void unusableSince(CardDraft review, SeriesCase series, long millis) {
    review
        .card
        .setUsableUnixMillis(millis)
        .setUnusableReason(
            "its "
                + SeriesNames.plain(series.id.series())
                + " are slow, at "
                + Units.gigabytes(series.latest().value())
                + " GB/s, but "
                + (series.latest().has(Circumstance.OTHER_CARDS_ACTIVE)
                    ? "another card was moving data"
                    : "other work was using the host")
                + " in each of those runs");
  }
}
