package busgauge.collector.judge;

import static busgauge.v1.Direction.DIRECTION_READ;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_PERSISTENT_AMD;
import static busgauge.v1.Method.METHOD_KERNEL;
import static busgauge.v1.Placement.PLACEMENT_DEVICE;
import static busgauge.v1.Placement.PLACEMENT_HOST;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.simulate.SimulatedCard;
import busgauge.model.SeriesKeys;
import busgauge.v1.Measurement;
import busgauge.v1.Placement;
import busgauge.v1.Series;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PlacementRulesTest {
  private static final Series KERNEL_READ =
      SeriesKeys.of(
          METHOD_KERNEL, MEMORY_FLAG_PERSISTENT_AMD, DIRECTION_READ, SimulatedCard.SIZE_BYTES);

  private final Script script = new Script();
  private final SimulatedCard card = Script.card("h0");

  /** A kernel reads a buffer on the card forty times as fast as one on the host. */
  private void hours(int count, Placement placement) {
    for (int i = 0; i < count; i++) {
      script.now = script.now.plus(Duration.ofHours(1));
      script.judge(
          card.run(script.now, series -> 1).toBuilder()
              .addMeasurements(
                  Measurement.newBuilder()
                      .setSeries(KERNEL_READ)
                      .setPlacement(placement)
                      .setBytesPerSecond(placement == PLACEMENT_DEVICE ? 2000e9 : 50e9))
              .build());
    }
  }

  @Test
  void aMoveThatCostsBandwidthIsOneDrop() {
    hours(30, PLACEMENT_DEVICE);
    hours(30, PLACEMENT_HOST);
    assertThat(script.news()).containsExactly("opened h0 drop placement");
  }

  @Test
  void whatABufferGainedWhileItLivedElsewhereIsNotExpectedOnceItIsBack() {
    hours(30, PLACEMENT_HOST);
    hours(150, PLACEMENT_DEVICE);
    hours(30, PLACEMENT_HOST);
    assertThat(script.news())
        .containsExactly(
            "opened h0 placement_changed placement", "closed h0 placement_changed placement");
  }
}
