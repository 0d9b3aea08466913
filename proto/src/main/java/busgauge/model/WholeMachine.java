package busgauge.model;

import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.Outcome.OUTCOME_CORRUPT;

import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.util.List;

/** The figures that are taken only when all of a host's cards are idle, about daily. */
public final class WholeMachine {
  /** A host with more cards measures each to this many others. */
  public static final int MOST_PEERS = 15;

  private WholeMachine() {}

  /** Empty for an ordinary run. */
  public static List<Measurement> figures(Run run) {
    return run.getMeasurementsList().stream()
        .filter(row -> SeriesKeys.ofWholeMachine(row.getSeries()))
        .toList();
  }

  /** The run with an earlier one's such figures, unless it has its own. */
  public static Run withEarlier(Run run, List<Measurement> earlier) {
    return earlier.isEmpty() || !figures(run).isEmpty()
        ? run
        : run.toBuilder().addAllMeasurements(earlier).build();
  }

  /** A card's figure while all cards transfer; the empty measurement where there is none. */
  public static Measurement together(List<Measurement> figures, Direction direction) {
    return figures.stream()
        .filter(
            row ->
                row.getSeries().getMethod() == METHOD_ALL_CARDS
                    && row.getSeries().getDirection() == direction)
        .findFirst()
        .orElse(Measurement.getDefaultInstance());
  }

  /** Whether the run delivered wrong bytes, and did so only in copies between cards. */
  public static boolean corruptOnlyBetweenCards(Run run) {
    List<Measurement> corrupt =
        run.getMeasurementsList().stream()
            .filter(row -> row.getOutcome() == OUTCOME_CORRUPT)
            .toList();
    return !corrupt.isEmpty()
        && corrupt.stream().allMatch(row -> row.getSeries().getMethod() == METHOD_PEER_COPY);
  }
}
