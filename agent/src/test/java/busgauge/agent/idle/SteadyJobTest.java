package busgauge.agent.idle;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.format.Units;
import busgauge.probe.CardUse;
import busgauge.probe.Traffic;
import busgauge.v1.Link;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SteadyJobTest {
  private static CardUse.Builder use(long... mebibytes) {
    CardUse.Builder use =
        CardUse.newBuilder()
            .setShareable(true)
            .setFreeBytes(10 * Units.GIB)
            .setUsedBytes(LongStream.of(mebibytes).sum() * Units.MIB);
    LongStream.of(mebibytes)
        .forEach(
            size -> use.addProcessesBuilder().setCompute(true).setMemoryBytes(size * Units.MIB));
    return use;
  }

  private static SteadyJob job(CardUse.Builder use) {
    return new SteadyJob(use.build(), Units.GIB);
  }

  @Test
  void onlyAPlainJobWithMemoryToSpareIsJoined() {
    assertThat(job(use(9000)).objection()).isEmpty();
    CardUse.Builder mps = use(9000, 30);
    mps.getProcessesBuilder(1).setName("nvidia-cuda-mps-server");
    assertThat(
            List.of(
                mps,
                use(9000).setShareable(false),
                use(),
                use(0),
                use(9000).setMemoryIsHosts(true),
                use(9000).setFreeBytes(4 * Units.GIB - 1),
                use(9000).clearFreeBytes()))
        .allMatch(each -> job(each).objection().isPresent());
  }

  @Test
  void theProbeLeavesWhenTheJobGrowsOrAnotherStartsButNotForItsOwnMemory() {
    SteadyJob job = job(use(9000));
    assertThat(List.of(use(9000), use(9000, 650), use(650, 8000)))
        .allMatch(now -> job.change(now.build()).isEmpty());
    assertThat(List.of(use(9020), use(9020, 650), use(9000, 650, 300), use(9000, 1500)))
        .allMatch(now -> job.change(now.build()).isPresent());
  }

  @Test
  void aJobMustLeaveRoomOnTheLinkAndThatMustBeKnown() {
    Link link = Link.newBuilder().setGeneration(5).setWidth(16).build();
    Traffic some = Traffic.newBuilder().setBytesPerSecond(14e9).build();
    assertThat(SteadyJob.objection(some, link)).isEmpty();
    assertThat(SteadyJob.objection(some, link.toBuilder().setGeneration(3).build())).isPresent();
    assertThat(SteadyJob.objection(some, Link.getDefaultInstance())).isPresent();
    assertThat(SteadyJob.objection(Traffic.getDefaultInstance(), link)).isPresent();
  }
}
