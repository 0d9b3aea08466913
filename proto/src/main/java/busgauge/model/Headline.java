package busgauge.model;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static java.util.Comparator.comparingDouble;

import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.ImmutableList;

/** The figure that stands for a card: a pinned transfer, at the largest size measured. */
public final class Headline {
  public static final ImmutableList<Direction> DIRECTIONS =
      ImmutableList.of(DIRECTION_HOST_TO_DEVICE, DIRECTION_DEVICE_TO_HOST);

  private Headline() {}

  /** The empty measurement where the run has none. */
  public static Measurement of(Run run, Direction direction) {
    Measurement largest = Measurement.getDefaultInstance();
    for (Measurement row : run.getMeasurementsList()) {
      Series series = row.getSeries();
      if (series.getDirection() == direction
          && SeriesKeys.isPinned(series)
          && row.hasBytesPerSecond()
          && (!largest.hasSeries() || series.getSizeBytes() > largest.getSeries().getSizeBytes())) {
        largest = row;
      }
    }
    return largest;
  }

  /** The slower of the two directions; the empty measurement where the run has neither. */
  public static Measurement slower(Run run) {
    return DIRECTIONS.stream()
        .map(direction -> of(run, direction))
        .filter(Measurement::hasBytesPerSecond)
        .min(comparingDouble(Measurement::getBytesPerSecond))
        .orElse(Measurement.getDefaultInstance());
  }
}
