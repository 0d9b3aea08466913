package busgauge.collector.web;

import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Headline;
import busgauge.model.Likeness;
import busgauge.model.Quantiles;
import busgauge.state.CardState;
import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A card's latest pinned figure beside those of the other cards of its model and capable link. */
record PeerView(
    String direction,
    String own,
    int others,
    String lowest,
    String median,
    String highest,
    String ratio) {
  static List<PeerView> of(Run run, List<CardState> fleet) {
    Likeness likeness = Likeness.of(run);
    List<Run> others =
        fleet.stream()
            .filter(
                card ->
                    !(card.getHost().equals(run.getHost())
                        && card.getPci().equals(run.getCard().getPci())))
            .map(CardState::getMeasured)
            .filter(other -> Likeness.of(other).equals(likeness))
            .toList();
    List<PeerView> rows = new ArrayList<>();
    for (Direction direction : Headline.DIRECTIONS) {
      Measurement own = Headline.of(run, direction);
      List<Double> rates =
          others.stream()
              .map(other -> Headline.of(other, direction))
              .filter(theirs -> theirs.getSeries().equals(own.getSeries()))
              .map(Measurement::getBytesPerSecond)
              .toList();
      if (own.hasBytesPerSecond() && !rates.isEmpty()) {
        double median = Quantiles.median(rates);
        rows.add(
            new PeerView(
                SeriesNames.plain(own.getSeries()),
                Units.gigabytes(own.getBytesPerSecond()),
                rates.size(),
                Units.gigabytes(Collections.min(rates)),
                Units.gigabytes(median),
                Units.gigabytes(Collections.max(rates)),
                Units.percent(own.getBytesPerSecond() / median)));
      }
    }
    return rows;
  }
}
