package busgauge.collector.detect.bandwidth;

import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;

import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Topic;
import busgauge.model.Pcie;
import busgauge.state.AcceptedCard;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import busgauge.state.Streak;
import busgauge.v1.Baseline;
import busgauge.v1.Finding;
import busgauge.v1.FindingKind;
import busgauge.v1.Series;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An operator's word that a card's present state is its normal one. It covers nothing worse. */
public final class Acceptance {
  /** Corrupt data is accepted as dealt with: the next wrong byte opens a new finding. */
  public static final ImmutableList<FindingKind> KINDS =
      ImmutableList.of(
          FINDING_KIND_DROP,
          FINDING_KIND_OUTLIER,
          FINDING_KIND_LINK_DEGRADED,
          FINDING_KIND_PLACEMENT_CHANGED,
          FINDING_KIND_CORRUPT);

  private static final ImmutableList<FindingKind> SLOWER =
      ImmutableList.of(FINDING_KIND_DROP, FINDING_KIND_OUTLIER, FINDING_KIND_LINK_DEGRADED);

  /** On a rejudge, the baseline is lowered to an accepted level that is below this share of it. */
  private static final double UNSEEN_FALL = 0.97;

  private Acceptance() {}

  /**
   * What to log for accepting the wanted ones of a card's open findings. Empty where there are
   * none.
   */
  public static Optional<AcceptedCard> choose(CardState card, Predicate<Finding> wanted) {
    List<Finding> chosen =
        card.getFindingsList().stream()
            .filter(finding -> KINDS.contains(finding.getKind()) && wanted.test(finding))
            .toList();
    List<Finding> kept =
        card.getFindingsList().stream().filter(finding -> !chosen.contains(finding)).toList();
    AcceptedCard.Builder accepted =
        AcceptedCard.newBuilder()
            .setHost(card.getHost())
            .setPci(card.getPci())
            .addAllFindings(chosen)
            .addAllKeptFaults(
                kept.stream()
                    .filter(OpenFindings.own(FINDING_KIND_DROP))
                    .map(Finding::getFault)
                    .toList())
            .setSlower(
                SLOWER.stream().anyMatch(kind -> chosen.stream().anyMatch(OpenFindings.own(kind)))
                    && kept.stream().noneMatch(OpenFindings.own(FINDING_KIND_OUTLIER)));
    if (chosen.stream().anyMatch(OpenFindings.own(FINDING_KIND_LINK_DEGRADED))) {
      accepted.setLinkBytesPerSecond(Pcie.ceiling(card.getMeasured().getLink()));
    }
    return chosen.isEmpty() ? Optional.empty() : Optional.of(accepted.build());
  }

  /**
   * Whether a logged acceptance is about this finding, which on a rejudge may not be the very one.
   */
  public static boolean covers(AcceptedCard accepted, Finding finding) {
    return Topic.of(finding) != Topic.OWN
        ? accepted.getFindingsList().stream().anyMatch(chosen -> Topic.same(chosen, finding))
        : covers(accepted, finding.getKind())
            && !(finding.getKind() == FINDING_KIND_DROP
                && accepted.getKeptFaultsList().contains(finding.getFault()));
  }

  private static boolean covers(AcceptedCard accepted, FindingKind kind) {
    return accepted.getFindingsCount() == 0
        ? KINDS.contains(kind)
        : accepted.getFindingsList().stream().anyMatch(OpenFindings.own(kind));
  }

  /**
   * Changes the card's levels, whichever findings are open. Returns the fields that it changed, as
   * they were.
   */
  public static CardState apply(Review review, AcceptedCard accepted) {
    CardState.Builder card = review.card;
    List<SeriesState> seriesBefore = card.getSeriesList();
    CardState.Builder before = CardState.newBuilder().setAcceptedOutlier(card.getAcceptedOutlier());
    card.setAcceptedOutlier(card.getAcceptedOutlier() || accepted.getSlower());
    if (accepted.getLinkBytesPerSecond() > 0) {
      before
          .setAcceptedLinkBytesPerSecond(card.getAcceptedLinkBytesPerSecond())
          .setDegradedLink(card.getDegradedLink())
          .setJudged(card.getJudged());
      // No figure was judged on that link, so its baselines are learnt from the next runs.
      card.setAcceptedLinkBytesPerSecond(accepted.getLinkBytesPerSecond())
          .clearDegradedLink()
          .clearSeries()
          .clearChanges()
          .setJudged(card.getMeasured().toBuilder().clearMeasurements());
    }
    Map<Series, Baseline> levels = Maps.uniqueIndex(accepted.getLevelsList(), Baseline::getSeries);
    for (SeriesState.Builder state : card.getSeriesBuilderList()) {
      lower(review, accepted, state);
      Baseline level = levels.get(state.getSeries());
      if (level != null
          && state.getFallsCount() == 0
          && level.getBytesPerSecond() < UNSEEN_FALL * state.getBaseline()) {
        Baselines.restart(state.clearRecent().addRecent((float) level.getBytesPerSecond()), 1);
      }
    }
    return before
        .addAllSeries(
            seriesBefore.stream().filter(state -> !card.getSeriesList().contains(state)).toList())
        .build();
  }

  private static void lower(Review review, AcceptedCard accepted, SeriesState.Builder state) {
    boolean drops = covers(accepted, FINDING_KIND_DROP);
    boolean moved =
        state.getMoved().getBadRuns() >= review.thresholds.confirmRuns()
            && (covers(accepted, FINDING_KIND_PLACEMENT_CHANGED)
                || (drops && state.getFallsCount() > 0));
    if (moved) {
      state
          .setPlacement(state.getMovedTo())
          .setMoved(Streak.newBuilder().setGoodRuns(state.getMoved().getBadRuns()));
    }
    List<Fall> falls = state.getFallsList();
    List<Fall> kept =
        falls.stream()
            .filter(fall -> !drops || accepted.getKeptFaultsList().contains(fall.getFault()))
            .toList();
    if (!kept.isEmpty()) {
      // Each fall that stays keeps its size, at the level that the accepted ones leave.
      double scale = share(falls.stream().filter(fall -> !kept.contains(fall)));
      state.clearFalls().setBaseline(scale * state.getBaseline());
      for (Fall fall : kept) {
        double later =
            share(falls.stream().skip(falls.indexOf(fall)).filter(other -> !kept.contains(other)));
        state.addFalls(
            fall.toBuilder()
                .setBefore(later * fall.getBefore())
                .setAfter(later * fall.getAfter())
                .setTop(later * fall.getTop()));
      }
      // Figures from before an accepted fall would pass for a recovery from those that stay.
      float top = (float) state.getFalls(kept.size() - 1).getTop();
      for (int i = 0; top > 0 && i < state.getRecentCount(); i++) {
        state.setRecent(i, Math.min(top, state.getRecent(i)));
      }
    } else if (moved
        || !falls.isEmpty()
        || (drops
            && accepted.getKeptFaultsCount() == 0
            && (state.hasLow() || state.getLastingScore() > 0))) {
      falls.stream()
          .filter(Fall::getFlickers)
          .findFirst()
          .ifPresent(
              fall ->
                  state
                      .getDipsBuilder()
                      .setAcceptedFlicker((float) (fall.getAfter() / fall.getBefore())));
      Baselines.restart(state, review.thresholds.confirmRuns());
    }
  }

  private static double share(Stream<Fall> falls) {
    return falls
        .filter(fall -> !fall.getFlickers())
        .mapToDouble(fall -> fall.getAfter() / fall.getBefore())
        .reduce(1, (a, b) -> a * b);
  }
}
