package busgauge.agent.check;

import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_HOST;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.Method.METHOD_HOST_MEMCPY;
import static busgauge.v1.Method.METHOD_READ_WRITE;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.v1.Baseline;
import busgauge.v1.Card;
import busgauge.v1.Conditions;
import busgauge.v1.Expectation;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class CardCheckTest {
  private static final Series UP =
      SeriesKeys.of(
          METHOD_READ_WRITE, MEMORY_FLAG_ALLOC_HOST_PTR, DIRECTION_HOST_TO_DEVICE, 64 * Units.MIB);
  private static final Expectation USUAL =
      Expectation.newBuilder()
          .setUuid("GPU-1")
          .addBaselines(
              Baseline.newBuilder()
                  .setSeries(UP)
                  .setBytesPerSecond(55e9)
                  .setFloorBytesPerSecond(49.5e9))
          .build();

  private static Run.Builder run(double gigabytes, int width) {
    return Run.newBuilder()
        .setStatus(RUN_STATUS_MEASURED)
        .setCard(Card.newBuilder().setPci("0000:17:00.0").setUuid("GPU-1"))
        .setLink(
            Link.newBuilder()
                .setGeneration(5)
                .setWidth(width)
                .setCapableGeneration(5)
                .setCapableWidth(16))
        .addMeasurements(Measurement.newBuilder().setSeries(UP).setBytesPerSecond(gigabytes * 1e9));
  }

  /** The check must use exactly these runs. */
  private static String line(Expectation expected, Run.Builder... runs) {
    Deque<Run.Builder> left = new ArrayDeque<>(List.of(runs));
    String line =
        CardCheck.line(CardCheck.of(wanted -> List.of(left.remove().build()), pci -> expected));
    assertThat(left).isEmpty();
    return line;
  }

  @Test
  void aBadResultCountsOnlyThreeTimesOver() {
    assertThat(line(USUAL, run(40, 16), run(40, 16), run(54, 16)))
        .isEqualTo("busgauge: ok, 1 card measured");
    assertThat(line(USUAL, run(40, 16), run(40, 16), run(44, 16)))
        .isEqualTo(
            "busgauge: 0000:17:00.0 host_to_device 44.00 GB/s is 20% below its baseline 55.00");
  }

  @Test
  void withNoBaselineTheLinkDecides() {
    Expectation none = Expectation.getDefaultInstance();
    assertThat(line(none, run(40, 16))).contains("ok", "no baseline");
    assertThat(line(none, run(14, 16), run(14, 16), run(14, 16))).contains("22% of Gen5 x16");
    assertThat(line(none, run(27, 8), run(27, 8), run(27, 8)))
        .contains("link Gen5 x8, can do Gen5 x16");
  }

  @Test
  void whatWasAcceptedOrIsAnotherCardsDrainsNothing() {
    assertThat(
            line(
                Expectation.newBuilder().setAcceptedLinkBytesPerSecond(Pcie.ceiling(5, 8)).build(),
                run(27, 8)))
        .contains("ok");
    assertThat(line(USUAL.toBuilder().setUuid("GPU-2").build(), run(45, 16))).contains("ok");
  }

  @Test
  void aBusyCardPassesAndAWrongByteNeedsNoConfirming() {
    assertThat(line(USUAL, run(5, 16).setStatus(RUN_STATUS_BUSY)))
        .startsWith("busgauge: undecided, 0 cards measured, 1 skipped");
    assertThat(line(USUAL, run(55, 16).setStatus(RUN_STATUS_CORRUPT).setDetail("a \"`b`\"")))
        .endsWith("corrupt: a b");
  }

  @Test
  void aLossThatTheHostsLoadExplainsDrainsNothingAndPassesNothing() {
    Run.Builder loaded =
        run(40, 16)
            .setConditions(Conditions.newBuilder().setHostLoadRatio(0.8).setHostProcessors(16));
    assertThat(line(USUAL, loaded))
        .startsWith("busgauge: undecided, 0000:17:00.0 host_to_device 40.00");
    Run.Builder deep = run(29, 16).setConditions(loaded.getConditions());
    assertThat(line(USUAL, deep, deep, deep)).endsWith("47% below its baseline 55.00");
  }

  @Test
  void slowHostMemoryExcusesALossUntilTheCollectorHasSeenItLast() {
    Series copy =
        SeriesKeys.of(METHOD_HOST_MEMCPY, MEMORY_FLAG_NONE, DIRECTION_HOST_TO_HOST, 64 * Units.MIB);
    Expectation.Builder usual =
        USUAL.toBuilder()
            .addBaselines(Baseline.newBuilder().setSeries(copy).setBytesPerSecond(10e9));
    Run.Builder slow =
        run(44, 16)
            .setConditions(Conditions.newBuilder().setHostLoadRatio(0).setHostProcessors(16))
            .addMeasurements(Measurement.newBuilder().setSeries(copy).setBytesPerSecond(5e9));
    assertThat(line(usual.build(), slow)).contains("undecided");
    assertThat(line(usual.setFallen(true).build(), slow, slow, slow))
        .endsWith("20% below its baseline 55.00");
  }
}
