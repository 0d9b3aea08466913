package busgauge.agent.idle;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.model.HostLoad;
import busgauge.v1.Conditions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostLoadTest {
  @TempDir Path proc;

  /** A host of 256 processors, whose /proc/stat goes on for longer than is ever read. */
  private ProcessorTimes times(long user, long idle, long probeTicks) throws IOException {
    Files.writeString(
        proc.resolve("stat"),
        "cpu  "
            + user
            + " 0 0 "
            + idle
            + " 0 0 0 0 "
            + user
            + " 0\n"
            + "cpu0 1 2 3 4 5 6 7 8 9 10\n".repeat(256)
            + "intr "
            + "0 ".repeat(100_000));
    Files.writeString(
        Files.createDirectories(proc.resolve("7")).resolve("stat"),
        "7 (a) b) R 1 1 1 0 -1 0 0 0 0 0 " + probeTicks + " 0 0 0 20");
    return ProcessorTimes.read(proc, List.of(7L));
  }

  @Test
  void fourteenBusyProcessorsOf256AreABusyHostButTheProbesOwnAreNot() throws IOException {
    ProcessorTimes before = times(0, 0, 0);
    Conditions job = times(1500, 24_100, 100).since(before);
    assertThat(List.<Object>of(job.getHostLoadRatio(), job.getHostProcessors(), HostLoad.busy(job)))
        .containsExactly(0.055, 256, true);
    assertThat(HostLoad.busy(times(1500, 24_100, 1450).since(before))).isFalse();
  }

  @Test
  void aKernelThatCountsNoTimeLeavesTheLoadUnknown() throws IOException {
    assertThat(times(0, 0, 0).since(times(0, 0, 0)).hasHostLoadRatio()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0, true, 1", "4, true, 5", "1000, false, 20"})
  void theWaitEndsAtTheFirstQuietLookOrAtItsLimit(int busyLooks, boolean quiet, int looks) {
    List<Duration> sleeps = new ArrayList<>();
    QuietMoment moment =
        new QuietMoment(
            () ->
                new ProcessorTimes(
                    90L * Math.min(sleeps.size(), busyLooks), 100L * sleeps.size(), 0, 4),
            sleeps::add);
    assertThat(moment.await(QuietMoment.SHORT_WAIT, () -> {})).isEqualTo(quiet);
    assertThat(sleeps).hasSize(looks);
  }
}
