package busgauge.collector.fleet;

import busgauge.model.Bound;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import busgauge.v1.Baseline;
import busgauge.v1.FindingKind;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.Collection;
import java.util.List;

/** Simple questions about one card's state. */
public final class Cards {
  private Cards() {}

  /** A skipped run knows little, so the facts are those of the latest figures. */
  public static Run facts(CardState card) {
    return card.hasMeasured() ? card.getMeasured() : card.getLast();
  }

  /** Zero where the series has none. */
  public static double baseline(CardStateOrBuilder card, Series series) {
    return series(card, series).getBaseline();
  }

  /** Of the card that is in the slot now; empty where it has none. */
  public static String uuid(CardStateOrBuilder card) {
    return card.getLast().getCard().getUuid().isEmpty()
        ? card.getMeasured().getCard().getUuid()
        : card.getLast().getCard().getUuid();
  }

  public static Bound bound(CardStateOrBuilder card, SeriesStateOrBuilder series) {
    return Bound.of(card.getJudged().getCard(), series.getSeries(), series.getPlacement());
  }

  public static Likeness likeness(CardStateOrBuilder card) {
    return Likeness.of(card.getJudged());
  }

  public static boolean hasFinding(CardState card, FindingKind kind) {
    return card.getFindingsList().stream().anyMatch(finding -> finding.getKind() == kind);
  }

  /** Of each series that has one. */
  public static List<Baseline> baselines(CardStateOrBuilder card) {
    return card.getSeriesList().stream()
        .filter(state -> state.getBaseline() > 0)
        .map(
            state ->
                Baseline.newBuilder()
                    .setSeries(state.getSeries())
                    .setBytesPerSecond(state.getBaseline())
                    .build())
        .toList();
  }

  /** A quick test that spares most runs a comparison fact by fact. */
  public static boolean factsDiffer(Run a, Run b) {
    return !a.getCard().equals(b.getCard())
        || !a.getMachine().equals(b.getMachine())
        || !a.getLink().equals(b.getLink())
        || a.getMethodVersion() != b.getMethodVersion();
  }

  /** The empty state where the card has no such series. */
  public static SeriesState series(CardStateOrBuilder card, Series series) {
    for (SeriesState state : card.getSeriesList()) {
      if (state.getSeries().equals(series)) {
        return state;
      }
    }
    return SeriesState.getDefaultInstance();
  }

  public static boolean hasFallen(SeriesStateOrBuilder state) {
    return state.getFallsCount() > 0 && state.getFalls(0).getConfirmed();
  }

  /** Without the slots whose card has moved elsewhere, and the entry that stands for no card. */
  public static List<CardState> present(Collection<CardState> slots) {
    return slots.stream()
        .filter(card -> !card.getVacated() && !card.getPci().equals(Pcie.NO_CARD))
        .toList();
  }

  /** Its latest measured run, with the latest figures of the whole machine. */
  public static Run figures(CardState card) {
    return WholeMachine.withEarlier(card.getMeasured(), card.getMachine().getFiguresList());
  }
}
