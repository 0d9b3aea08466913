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
  public static void refresh(CardDraft draft) {
    refresh(draft, !draft.rejudging);
  }

  /** After a decision, which changes only what is shown. */
  public static void refreshShown(CardDraft draft) {
    refresh(draft, false);
  }

  private static void refresh(CardDraft draft, boolean askOthers) {
    draft.followMarkers();
    LikePaths paths = new LikePaths(draft);
    Map<Series, SeriesLevel> known =
        Maps.uniqueIndex(draft.card.getLevelsList(), SeriesLevel::getSeries);
    draft
        .card
        .clearLevels()
        .clearUnusableReason()
        .setUsableUnixMillis(draft.card.getMeasured().getTimeUnixMillis());
    for (SeriesCase series : draft.evidence().levelled()) {
      if (series.history.recent().isEmpty()) {
        continue;
      }
      SeriesLevel.Builder level =
          known.getOrDefault(series.id.series(), SeriesLevel.getDefaultInstance()).toBuilder()
              .setSeries(series.id.series());
      List<Fall> falls = describe(draft, series, level);
      if (askOthers && series.history.lastMillis() == draft.nowMillis) {
        askOthers(draft, paths, series, level.clearPeerRatio().clearOfOthers().clearOthers());
      }
      draft.card.addLevels(level);
      if (series.bound.crossesLink()
          && !series.id.isJoint()
          && series.history.lastMillis() == draft.card.getMeasured().getTimeUnixMillis()) {
        noteUsable(
            draft,
            series,
            falls.isEmpty() ? series.norm.baseline() : falls.get(falls.size() - 1).getAfter());
      }
    }
  }

  /** Returns the series' open falls. */
  private static List<Fall> describe(
      CardDraft draft, SeriesCase series, SeriesLevel.Builder level) {
    List<Fall> falls = new ArrayList<>();
    double top = series.norm.baseline();
    double accepted = 1;
    for (Fault fault : draft.faults()) {
      for (Fall fall : fault.getFallsList()) {
        if (fault.getFinding().getKind() == FINDING_KIND_DROP
            && Topic.of(fault.getFinding()) == Topic.OWN
            && fall.getSeries().equals(series.id.series())
            && draft.evidence().onPresentScale(fall)) {
          falls.add(fall);
          top = Math.max(top, fall.getBefore());
          accepted *=
              fall.getShape() != SHAPE_FLICKER
                      && AcceptedFalls.covers(draft.card.getAcceptancesList(), fault, fall)
                  ? FallText.ratio(fall)
                  : 1;
        }
      }
    }
    Periods periods = draft.evidence().periods;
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
      CardDraft draft, LikePaths paths, SeriesCase series, SeriesLevel.Builder level) {
    if (series.id.isJoint()) {
      LikePaths.Reached reached = paths.reach(series);
      level
          .setOfOthers((float) reached.level())
          .setOthers(reached.others())
          .setYardstick(reached.yardstick());
    } else if (series.bound.crossesLink() && series.norm.baseline() > 0) {
      draft
          .fleet
          .peersOf(draft.card, series.id.series())
          .ifPresent(
              peers ->
                  level
                      .setOfOthers((float) peers.healthy())
                      .setOthers(peers.cards() - 1)
                      .setPeerRatio(
                          peers.cards() > draft.thresholds.minPeers()
                              ? series.latest().value() / peers.typical()
                              : 0));
    }
  }

  private static void noteUsable(CardDraft draft, SeriesCase series, double level) {
    long millis = series.usableMillis(level);
    if (millis < draft.card.getUsableUnixMillis()) {
      unusableSince(draft, series, millis);
    }
  }

  /** Notes that load has excused all of a series' figures since then. */
  static void unusableSince(CardDraft draft, SeriesCase series, long millis) {
    draft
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
