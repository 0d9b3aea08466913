package busgauge.model;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static java.util.Comparator.comparingLong;

import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.common.collect.ImmutableList;

/** The figure that stands for a card: a pinned transfer, at the largest size measured. */
public final class Headline {
  public static final ImmutableList<Direction> DIRECTIONS =
      ImmutableList.of(DIRECTION_HOST_TO_DEVICE, DIRECTION_DEVICE_TO_HOST);

  private Headline() {}

  /** The empty measurement where the run has none. */
  public static Measurement of(Run run, Direction direction) {
    return run.getMeasurementsList().stream()
        .filter(
            row ->
                row.hasBytesPerSecond()
                    && SeriesKeys.isPinned(row.getSeries())
                    && row.getSeries().getDirection() == direction)
        .max(comparingLong(row -> row.getSeries().getSizeBytes()))
        .orElse(Measurement.getDefaultInstance());
  }
}
