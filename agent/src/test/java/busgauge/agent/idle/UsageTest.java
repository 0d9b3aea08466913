package busgauge.agent.idle;

import static busgauge.v1.DeviceType.DEVICE_TYPE_GPU;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.agent.idle.Usage.Moment;
import busgauge.agent.idle.Usage.State;
import busgauge.agent.probe.FakeProbes;
import busgauge.agent.probe.Probes;
import busgauge.format.Units;
import busgauge.probe.CardProcess;
import busgauge.probe.CardUse;
import busgauge.probe.Reply;
import busgauge.v1.Card;
import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest {
  private static final Card CARD =
      Card.newBuilder().setPci("0000:03:00.0").setVendorId(1).setType(DEVICE_TYPE_GPU).build();

  @TempDir Path root;

  /** In the layout of nvidia-smi 580. A process is written type:name:MiB. */
  private static String report(String usedMib, String percent, String mode, String processes) {
    StringBuilder text =
        new StringBuilder(
            """
            Timestamp                 : Fri Dec 25 17:37:08 2026
            GPU 00000000:00:06.0
                FB Memory Usage
                    Total             : 81559 MiB
                    Used              : %s
                BAR1 Memory Usage
                    Used              : 848 MiB
                Compute Mode          : %s
                Utilization
                    GPU               : %s
                GPU Utilization Samples
                    Max               : 98 %%
                Processes
            """
                .formatted(usedMib, mode, percent));
    for (String process : Splitter.on(' ').omitEmptyStrings().split(processes)) {
      text.append(
          "Process ID : 7\nType : %s\nName : %s\nUsed GPU Memory : %s MiB\n"
              .formatted(Splitter.on(':').splitToList(process).toArray()));
    }
    return text.toString();
  }

  @ParameterizedTest
  @CsvSource({
    "idle,                     0 MiB,   0 %,  Default, '',                BEFORE, IDLE",
    "the echo of our last run, 0 MiB,   60 %, Default, '',                BEFORE, IDLE",
    "a job between steps,      847 MiB, 0 %,  Default, C:python3:838,     BEFORE, BUSY",
    "a job in another container, 847 MiB, 0 %, Default, '',               BEFORE, BUSY",
    "an idle desktop,          900 MiB, 3 %,  Default, G:Xorg:500"
        + " C+G:/usr/libexec/gnome-remote-desktop:250, BEFORE, IDLE",
    "a game,                   900 MiB, 80 %, Default, G:game:850,        BEFORE, BUSY",
    "a renderer at rest,       900 MiB, 0 %,  Default, C+G:blender:850,   BEFORE, BUSY",
    "an idle MPS server, 40 MiB, 0 %, Default, C:nvidia-cuda-mps-server:30, BEFORE, IDLE",
    "an MPS client, 900 MiB, 0 %, Default, C:nvidia-cuda-mps-server:30 M+C:a:860, BEFORE, BUSY",
    "exclusive,                0 MiB,   0 %,  Exclusive_Process, '',      BEFORE, EXCLUSIVE",
    "only the probe,           900 MiB, 99 %, Default, C:java:890,        DURING, IDLE",
    "the probe and a job,      1900 MiB, 99 %, Default, C:java:890 C:a:9, DURING, BUSY",
    "a desktop after our run,  500 MiB, 90 %, Default, G:Xorg:480,        AFTER,  IDLE",
    "nothing known,            N/A,     N/A,  N/A,     '',                BEFORE, UNKNOWN"
  })
  void nvidia(
      String what,
      String used,
      String percent,
      String mode,
      String processes,
      Moment moment,
      State state) {
    assertThat(
            NvidiaUsage.judge(
                    CARD,
                    NvidiaSmi.parse(report(used, percent, mode, processes)).toBuilder()
                        .setProbeContexts(moment.ownContexts())
                        .build(),
                    moment)
                .state())
        .as(what)
        .isEqualTo(state);
  }

  @Test
  void withNeitherNvmlNorNvidiaSmiTheUseIsUnknown() {
    Probes noNvml =
        FakeProbes.of(
            purpose ->
                FakeProbes.start(
                    FakeProbes.answer(Reply.newBuilder().setUse(CardUse.getDefaultInstance()))));
    assertThat(
            new NvidiaUsage(noNvml, new NvidiaSmi("/no/nvidia-smi"), () -> {})
                .usage(CARD, Moment.BEFORE, 0)
                .state())
        .isEqualTo(State.UNKNOWN);
  }

  @Test
  void memoryLeftOnAGraceHopperCardIsNoJob() {
    CardUse cached =
        CardUse.newBuilder().setUsedBytes(20 * Units.GIB).setUtilisationPercent(0).build();
    Card grace = CARD.toBuilder().setName("NVIDIA GH200 480GB").build();
    assertThat(
            List.of(
                NvidiaUsage.judge(CARD, cached, Moment.BEFORE),
                NvidiaUsage.judge(grace, cached, Moment.BEFORE),
                NvidiaUsage.judge(
                    CARD, cached.toBuilder().setMemoryIsHosts(true).build(), Moment.BEFORE),
                NvidiaUsage.judge(
                    grace, cached.toBuilder().setUtilisationPercent(90).build(), Moment.BEFORE)))
        .extracting(Usage::state)
        .containsExactly(State.BUSY, State.IDLE, State.IDLE, State.BUSY);
  }

  @Test
  void aHiddenJobShowsDuringARunOnceTheProbesOwnMemoryIsKnown() {
    CardUse.Builder use =
        CardUse.newBuilder()
            .setProbeContexts(1)
            .setUsedBytes(1400 * Units.MIB)
            .addProcesses(
                CardProcess.newBuilder().setCompute(true).setMemoryBytes(850 * Units.MIB));
    assertThat(NvidiaUsage.judge(CARD, use.build(), Moment.DURING).state()).isEqualTo(State.IDLE);
    assertThat(NvidiaUsage.judge(CARD, use.setSettled(true).build(), Moment.DURING).reason())
        .contains("550 MiB", "hidden");
  }

  @Test
  void aHoldOffEndsByItselfAndIsNeverShortened() throws IOException {
    Instant start = Instant.parse("2026-03-02T08:00:00Z");
    Function<Integer, HoldOff> at =
        seconds ->
            new HoldOff(
                root.resolve("lock"), Clock.fixed(start.plusSeconds(seconds), ZoneOffset.UTC));
    at.apply(0).extend(Duration.ofSeconds(60));
    at.apply(10).extend(Duration.ofSeconds(1));
    assertThat(
            Stream.of(59, 60, -2 * 86_400)
                .map(
                    seconds ->
                        at.apply(seconds)
                            .over((card, moment, pid) -> Usage.IDLE)
                            .usage(CARD, Moment.BEFORE, 0)
                            .state()))
        .containsExactly(State.BUSY, State.IDLE, State.IDLE);
  }

  private void write(String file, String text) {
    try {
      Files.createDirectories(root.resolve(file).getParent());
      Files.writeString(root.resolve(file), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void amdHeedsUtilisationAndThisCardsProcesses() {
    Function<Moment, State> state =
        moment -> new AmdUsage(root, () -> {}, pid -> pid == 60).usage(CARD, moment, 0).state();
    assertThat(state.apply(Moment.BEFORE)).isEqualTo(State.UNKNOWN);
    write("bus/pci/devices/0000:03:00.0/gpu_busy_percent", "70\n");
    assertThat(state.apply(Moment.BEFORE)).isEqualTo(State.BUSY);
    write("bus/pci/devices/0000:03:00.0/gpu_busy_percent", "2\n");
    write("class/kfd/kfd/topology/nodes/1/properties", "location_id 768\ndomain 0\n");
    write("class/kfd/kfd/topology/nodes/1/gpu_id", "4242\n");
    write("class/kfd/kfd/proc/50/queues/0/gpuid", "1111\n");
    assertThat(state.apply(Moment.BEFORE)).isEqualTo(State.IDLE);
    write("class/kfd/kfd/proc/51/queues/0/gpuid", "4242\n");
    assertThat(List.of(state.apply(Moment.BEFORE), state.apply(Moment.DURING)))
        .containsExactly(State.BUSY, State.IDLE);
  }

  @Test
  void anyPartitionMakesAnAmdCardBusyAndAnEndedProbeDoesNot() {
    AmdUsage usage = new AmdUsage(root, () -> {}, pid -> pid == 60);
    write("class/kfd/kfd/topology/nodes/1/properties", "location_id 768\ndomain 0\n");
    write("class/kfd/kfd/topology/nodes/1/gpu_id", "1\n");
    write("class/kfd/kfd/topology/nodes/2/properties", "location_id 773\ndomain 0\n");
    write("class/kfd/kfd/topology/nodes/2/gpu_id", "2\n");
    write("class/kfd/kfd/proc/60/queues/0/gpuid", "1\n");
    assertThat(usage.usage(CARD, Moment.AFTER, 0).state()).isEqualTo(State.IDLE);
    write("class/kfd/kfd/proc/61/queues/0/gpuid", "2\n");
    assertThat(usage.usage(CARD, Moment.DURING, 60).state()).isEqualTo(State.BUSY);
  }

  @ParameterizedTest
  @CsvSource({
    "drm-engine-compute, 900, 0, BUSY",
    "drm-engine-render, 20, 0, IDLE",
    "drm-cycles-ccs, 900, 0, BUSY",
    "drm-engine-compute, 900, 77, IDLE"
  })
  void intelSamplesEachClientsCounters(String counter, int worked, long probePid, State state)
      throws IOException {
    AtomicLong clock = new AtomicLong();
    IntConsumer fdinfo =
        value ->
            write(
                "77/fdinfo/5",
                "drm-pdev:\t0000:03:00.0\ndrm-client-id:\t9\n"
                    + counter
                    + ":\t"
                    + value
                    + " ns\ndrm-total-cycles-ccs:\t"
                    + clock
                    + "\n");
    fdinfo.accept(0);
    Files.createSymbolicLink(
        Files.createDirectories(root.resolve("77/fd")).resolve("5"),
        Path.of("/dev/dri/renderD128"));
    Runnable pause =
        () -> {
          clock.set(1000);
          fdinfo.accept(worked);
        };
    assertThat(new IntelUsage(root, pause, clock::get).usage(CARD, Moment.DURING, probePid).state())
        .isEqualTo(state);
  }

  @Test
  void aCheckThatHangsIsUnknownAndNotRepeated() {
    CountDownLatch release = new CountDownLatch(1);
    UsageCheck hanging =
        (card, moment, pid) -> {
          Uninterruptibles.awaitUninterruptibly(release);
          return Usage.IDLE;
        };
    VendorUsage usage = new VendorUsage(Map.of(1, hanging), Duration.ofMillis(50));
    assertThat(usage.usage(CARD, Moment.BEFORE, 0).reason()).contains("no answer");
    assertThat(usage.usage(CARD, Moment.BEFORE, 0).reason()).contains("still hangs");
    release.countDown();
  }

  @ParameterizedTest
  @CsvSource({"EXCLUSIVE, --allow-exclusive", "UNKNOWN, --allow-unknown-use"})
  void aDoubtfulCardIsSkippedUnlessAllowed(State state, String option) {
    UsageCheck usage = (card, moment, pid) -> new Usage(state, "");
    assertThat(Gate.unused(usage, false, false).objection(CARD).orElseThrow()).contains(option);
    assertThat(Gate.unused(usage, true, true).objection(CARD)).isEmpty();
  }

  @Test
  void theSitesGateDecidesByItsExitStatus() {
    assertThat(
            Gate.command("test \"$CARD_PCI\" = 0000:03:00.0", Duration.ofSeconds(20))
                .objection(CARD))
        .isEmpty();
    assertThat(Gate.command("echo job 12; exit 4", Duration.ofSeconds(20)).objection(CARD))
        .contains("the gate command exited with 4: job 12");
    assertThat(Gate.command("sleep 60", Duration.ofMillis(100)).objection(CARD).orElseThrow())
        .contains("no answer");
  }

  @ParameterizedTest
  @CsvSource({
    "22:00-06:00, 2026-11-02T05:59, true", "22:00-06:00, 2026-11-02T06:00, false",
        "Sat-Mon, 2026-11-02T12:00, true",
    "Fri 22:00-6:00, 2026-11-07T03:00, true", "friday 22:00-6:00, 2026-11-06T03:00, false",
        "Mon-Fri 12:00-24:00, 2026-11-07T13:00, false"
  })
  void windows(String window, LocalDateTime time, boolean open) {
    Clock clock = Clock.fixed(time.toInstant(ZoneOffset.UTC), ZoneOffset.UTC);
    assertThat(Gate.windows(List.of(TimeWindow.parse(window)), clock).objection(CARD).isEmpty())
        .isEqualTo(open);
  }

  @Test
  void aCardThatStillShowsAnEndedProbeIsAskedAgainUntilThatHasPassed() {
    Iterator<Usage> answers =
        List.of(Usage.busy("the probe"), Usage.busy("the probe"), Usage.IDLE, Usage.busy("a job"))
            .iterator();
    UsageCheck lingering = (card, moment, pid) -> answers.next();
    assertThat(
            VendorUsage.patient(lingering, card -> true, () -> {})
                .usage(Card.getDefaultInstance(), Usage.Moment.BEFORE, 0))
        .isEqualTo(Usage.IDLE);
    assertThat(
            VendorUsage.patient(lingering, card -> false, () -> {})
                .usage(Card.getDefaultInstance(), Usage.Moment.BEFORE, 0)
                .reason())
        .isEqualTo("a job");
  }
}
