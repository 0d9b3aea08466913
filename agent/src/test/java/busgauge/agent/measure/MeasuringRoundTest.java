package busgauge.agent.measure;

import static busgauge.agent.probe.FakeProbes.CARD;
import static busgauge.agent.probe.FakeProbes.FACTS;
import static busgauge.agent.probe.FakeProbes.HEALTHY;
import static busgauge.agent.probe.FakeProbes.LISTS;
import static busgauge.agent.probe.FakeProbes.MEASURES;
import static busgauge.agent.probe.FakeProbes.measures;
import static busgauge.agent.probe.FakeProbes.start;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.Method.METHOD_READ_WRITE;
import static busgauge.v1.Outcome.OUTCOME_CORRUPT;
import static busgauge.v1.Outcome.OUTCOME_FAILED;
import static busgauge.v1.Outcome.OUTCOME_UNSUPPORTED;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static busgauge.v1.RunStatus.RUN_STATUS_STUCK;
import static busgauge.v1.RunStatus.RUN_STATUS_TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.Usage;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.FakeProbes;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.format.Units;
import busgauge.model.SeriesKeys;
import busgauge.model.Vocabulary;
import busgauge.probe.Facts;
import busgauge.probe.Reply;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.RunStatus;
import busgauge.v1.Series;
import com.google.common.collect.Iterables;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class MeasuringRoundTest {
  private static final Usage IDLE = new Usage(Usage.State.IDLE, "");
  private static final Usage BUSY = new Usage(Usage.State.BUSY, "a job");
  private static final String OPENS = LISTS + FACTS + "read request; ";

  private final Deque<String> scripts = new ArrayDeque<>();
  private final List<Process> started = new ArrayList<>();
  private UnaryOperator<Process> wrapper = process -> process;
  private UsageCheck usage = (card, moment, pid) -> IDLE;
  private final Probes probes =
      FakeProbes.of(
          purpose -> {
            started.add(start(scripts.remove()));
            return wrapper.apply(Iterables.getLast(started));
          });

  private Run run(String script) {
    scripts.add(script);
    List<Run> runs = new ArrayList<>();
    new MeasuringRound(
            probes, Gate.unused(usage, false, false), usage, RoundObserver.NONE, Clock.systemUTC())
        .measure(
            new Selection(Selection.Type.GPU, List.of()),
            card -> true,
            new Plan(Profile.QUICK, List.of()),
            runs::add);
    return Iterables.getOnlyElement(runs);
  }

  private void assertDies(String script, RunStatus status, String detail) {
    Run run = run(script);
    assertThat(run.getStatus()).isEqualTo(status);
    assertThat(run.getDetail()).contains(detail);
    assertThat(started).noneMatch(Process::isAlive);
    assertThat(run(HEALTHY).getStatus()).as("the next run").isEqualTo(RUN_STATUS_MEASURED);
  }

  @Test
  void aCrashIsAFailedRun() {
    assertDies(OPENS + "kill -SEGV $$", RUN_STATUS_FAILED, "signal 11");
  }

  @Test
  void beingKilledForMemoryIsAFailedRun() {
    assertDies(OPENS + "kill -KILL $$", RUN_STATUS_FAILED, "signal 9");
  }

  @Test
  void anEarlyExitKeepsItsLastWords() {
    assertDies(
        OPENS + "echo 'Xid 79' >&2; exit 3",
        RUN_STATUS_FAILED,
        "status 3 before it answered; it last printed: Xid 79");
  }

  @Test
  void aSilentExitIsNoSuccess() {
    assertDies(OPENS + "exit 0", RUN_STATUS_FAILED, "status 0");
  }

  @Test
  void aHangTimesOut() {
    assertDies(OPENS + "exec sleep 60", RUN_STATUS_TIMED_OUT, "no answer within 2s");
  }

  @Test
  void aHangThatIgnoresSigtermIsKilled() {
    assertDies("trap '' TERM; " + OPENS + "exec sleep 60", RUN_STATUS_TIMED_OUT, "no answer");
  }

  @Test
  void aHangWhileListingIsARunWithNoCard() {
    assertDies("exec sleep 60", RUN_STATUS_TIMED_OUT, "no answer");
  }

  @Test
  void aGarbledReplyIsAFailedRun() {
    assertDies(OPENS + "echo '@busgauge ////!'; exec sleep 60", RUN_STATUS_FAILED, "garbage");
  }

  @Test
  void aReplyToAnotherQuestionIsGarbage() {
    assertDies(LISTS + LISTS + "exec sleep 60", RUN_STATUS_FAILED, "another question");
  }

  @Test
  void endlessOutputIsCutOff() {
    assertDies(OPENS + "exec cat /dev/zero", RUN_STATUS_FAILED, "far more output");
  }

  @Test
  void aProbeThatCannotStartIsAFailedRun() {
    Probes none = FakeProbes.of(purpose -> new ProcessBuilder("/no/such/probe").start());
    assertThatThrownBy(none::list)
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining("cannot start the probe");
  }

  @Test
  void noProbeStartsBesideAStuckOne() throws InterruptedException {
    wrapper = FakeProbes::unkillable;
    assertThat(run(OPENS + "exec sleep 60").getStatus()).isEqualTo(RUN_STATUS_STUCK);
    wrapper = process -> process;
    assertThat(run(HEALTHY).getDetail()).contains("an earlier probe");
    started.get(0).destroyForcibly().waitFor();
    assertThat(run(HEALTHY).getStatus()).isEqualTo(RUN_STATUS_MEASURED);
  }

  @Test
  void aDriversChatterIsHarmless() {
    assertThat(run("echo warning; printf 'no line end'; " + HEALTHY).getStatus())
        .isEqualTo(RUN_STATUS_MEASURED);
  }

  @Test
  void oneWrongByteMakesTheRunCorrupt() {
    assertThat(run(LISTS + FACTS + MEASURES + measures(OUTCOME_CORRUPT) + FACTS).getStatus())
        .isEqualTo(RUN_STATUS_CORRUPT);
  }

  @Test
  void anUnsupportedSeriesIsNoFailure() {
    assertThat(run(LISTS + FACTS + MEASURES + measures(OUTCOME_UNSUPPORTED) + FACTS).getStatus())
        .isEqualTo(RUN_STATUS_MEASURED);
  }

  @Test
  void aBusyCardIsNeverOpened() {
    usage = (card, moment, pid) -> BUSY;
    Run run = run(LISTS + "read end");
    assertThat(List.<Object>of(run.getStatus(), run.getDetail(), run.getMethodVersion()))
        .containsExactly(RUN_STATUS_BUSY, "a job", 0);
    assertThat(started).noneMatch(Process::isAlive);
  }

  @Test
  void workThatBeginsDuringARunKillsTheProbeInMidSeries() {
    usage = (card, moment, pid) -> moment == Usage.Moment.DURING ? BUSY : IDLE;
    probes.setDeadline(Duration.ofMinutes(1));
    Run run = run("trap '' TERM; " + OPENS + "exec sleep 60");
    assertThat(List.<Object>of(run.getStatus(), run.getDetail()))
        .containsExactly(RUN_STATUS_BUSY, "other work began during the run: a job");
    assertThat(started).extracting(Process::exitValue).containsExactly(128 + 9);
  }

  @Test
  void aSkippedCardStillReportsItsFacts() {
    usage = (card, moment, pid) -> BUSY;
    Link link = Link.newBuilder().setTotals(ErrorTotals.newBuilder().setUncorrectable(2)).build();
    assertThat(
            run(LISTS
                    + FakeProbes.answer(
                        Reply.newBuilder().setFacts(Facts.newBuilder().setLink(link)))
                    + "read end")
                .getLink())
        .isEqualTo(link);
  }

  @Test
  void workThatIsFoundAfterARunMarksItBusy() {
    usage = (card, moment, pid) -> moment == Usage.Moment.AFTER ? BUSY : IDLE;
    assertThat(run(HEALTHY).getDetail()).isEqualTo("other work began during the run: a job");
  }

  @Test
  void theStandardProfileCoversEveryFlagInTwentySixSeries() {
    List<Series> standard = new Plan(Profile.STANDARD, List.of()).series(CARD);
    assertThat(standard)
        .hasSizeLessThanOrEqualTo(26)
        .extracting(Series::getMemoryFlag)
        .containsAll(Vocabulary.MEMORY_FLAG.values());
  }

  @Test
  void buffersShrinkToFitASmallCard() {
    assertThat(Plan.fitting(CARD)).isEqualTo(64 * Units.MIB);
    assertThat(Plan.fitting(CARD.toBuilder().setMemoryBytes(300 * Units.MIB).build()))
        .isEqualTo(16 * Units.MIB);
  }

  @Test
  void aSpareProbeServesOnlyThePurposeThatItWasStartedFor() {
    List<Probes.Purpose> launched = new ArrayList<>();
    Probes counted =
        FakeProbes.of(
            purpose -> {
              launched.add(purpose);
              return start("read end");
            });
    counted.prepareSpare(Probes.Purpose.BESIDE_JOB);
    counted.take("a", Probes.Purpose.BESIDE_JOB).close();
    assertThat(launched).containsExactly(Probes.Purpose.BESIDE_JOB);
    counted.prepareSpare(Probes.Purpose.BESIDE_JOB);
    counted.take("a").close();
    assertThat(launched).hasSize(3).endsWith(Probes.Purpose.IDLE_CARD);
    assertThat(counted.pids()).isEmpty();
  }

  @Test
  void aRunFailsIfItsPinnedDownloadDoesButNotIfAPageableTransferDoes() {
    String download =
        FakeProbes.answer(
            Reply.newBuilder()
                .setMeasurement(
                    Measurement.newBuilder()
                        .setSeries(
                            SeriesKeys.of(
                                METHOD_READ_WRITE,
                                MEMORY_FLAG_ALLOC_HOST_PTR,
                                DIRECTION_DEVICE_TO_HOST,
                                64 * Units.MIB))
                        .setOutcome(OUTCOME_FAILED)
                        .setNote("CL_OUT_OF_RESOURCES")));
    Run failed = run(LISTS + FACTS + MEASURES + download + FACTS);
    assertThat(failed.getStatus()).isEqualTo(RUN_STATUS_FAILED);
    assertThat(failed.getDetail()).contains("device_to_host", "CL_OUT_OF_RESOURCES");
    assertThat(run(LISTS + FACTS + MEASURES + measures(OUTCOME_FAILED) + FACTS).getStatus())
        .isEqualTo(RUN_STATUS_MEASURED);
  }
}
