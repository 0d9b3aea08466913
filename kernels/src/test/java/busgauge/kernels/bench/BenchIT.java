package busgauge.kernels.bench;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.Method.METHOD_PING_PONG;
import static busgauge.v1.Method.METHOD_READ_WRITE;
import static busgauge.v1.Outcome.OUTCOME_CORRUPT;
import static busgauge.v1.Outcome.OUTCOME_NOTHING_MOVED;
import static busgauge.v1.Outcome.OUTCOME_UNSUPPORTED;
import static busgauge.v1.Placement.PLACEMENT_UNIFIED;
import static busgauge.v1.Timing.TIMING_WALL_CLOCK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;

import busgauge.kernels.opencl.Context;
import busgauge.kernels.opencl.Device;
import busgauge.kernels.opencl.Devices;
import busgauge.kernels.opencl.Event;
import busgauge.kernels.opencl.HostMemory;
import busgauge.kernels.opencl.KernelProgram;
import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Queue;
import busgauge.model.SeriesKeys;
import busgauge.model.Vocabulary;
import busgauge.probe.MeasureSeries;
import busgauge.v1.Measurement;
import busgauge.v1.Method;
import com.google.common.base.Splitter;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On PoCL, with a real queue and with one that stands for a faulty link. */
class BenchIT {
  private static final int SIZE = 1 << 20;
  private static final Device CPU = Devices.discover(Path.of("/sys")).at("cpu0").orElseThrow();

  private static CardSession session;
  private static Bench bench;
  private static volatile boolean flipping;
  private static volatile boolean dropping;

  /** Flips one bit of whatever a command delivers, or does not deliver at all. */
  private static final class FaultyQueue extends Queue {
    FaultyQueue(Context context, int number) {
      super(context, number, null);
    }

    @Override
    public Event write(Memory to, ByteBuffer from, boolean blocking) {
      return spoil(
          to,
          super.write(
              dropping && to.sizeBytes() == SIZE ? session.buffers(SIZE).onCard(1) : to,
              from,
              blocking));
    }

    @Override
    public Event read(Memory from, ByteBuffer to, boolean blocking) {
      Event event =
          super.read(from, dropping && to.capacity() == SIZE ? HostMemory.aligned(SIZE) : to, true);
      flip(to);
      return event;
    }

    @Override
    public Event copy(Memory from, Memory to) {
      return spoil(to, super.copy(from, to));
    }

    @Override
    public Event launch(KernelProgram.Kernel kernel, long items, long bytes, Object... arguments) {
      Event event = super.launch(kernel, items, bytes, arguments);
      return kernel.name().equals("fill") ? spoil((Memory) arguments[0], event) : event;
    }

    @Override
    public void unmap(Memory buffer, ByteBuffer region) {
      if (region.capacity() == SIZE && flipping) {
        region
            .put(SIZE / 2 + 9, (byte) 0)
            .put(SIZE / 2 + 10, (byte) 0)
            .put(SIZE / 2 + 11, (byte) 0);
      }
      super.unmap(buffer, region);
    }

    @Override
    public void writeImage(Memory to, ByteBuffer from) {
      flip(from);
      super.writeImage(to, from);
      flip(from);
    }

    private Event spoil(Memory target, Event event) {
      if (flipping && target.sizeBytes() == SIZE) {
        ByteBuffer region = map(target, CL_MAP_READ | CL_MAP_WRITE);
        flip(region);
        super.unmap(target, region);
      }
      return event;
    }

    private static void flip(ByteBuffer memory) {
      if (flipping && memory.capacity() == SIZE) {
        // A place of its own each time, so that two flips never cancel.
        int offset = 100 + 13 * flips.incrementAndGet() % (SIZE / 8);
        memory.put(offset, (byte) (memory.get(offset) ^ 4));
      }
    }
  }

  private static final AtomicInteger flips = new AtomicInteger();

  @BeforeAll
  static void open() {
    session = new CardSession(CPU, FaultyQueue::new, new PageableReserve(0), false);
    bench = new Bench(session);
  }

  @AfterEach
  void mend() {
    flipping = false;
    dropping = false;
  }

  @AfterAll
  static void close() {
    session.close();
  }

  private static Measurement measure(String series, long size) {
    List<String> words = Splitter.on(' ').splitToList(series);
    return bench.measure(
        MeasureSeries.newBuilder()
            .setSeries(
                SeriesKeys.of(
                    Vocabulary.METHOD.parse(words.get(0)),
                    Vocabulary.MEMORY_FLAG.parse(words.get(1)),
                    Vocabulary.DIRECTION.parse(words.get(2)),
                    size))
            .build());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "read_write alloc_host_ptr host_to_device",
        "read_write none device_to_host",
        "ping_pong alloc_host_ptr host_to_device",
        "ping_pong alloc_host_ptr device_to_host",
        "read_write_async none host_to_device",
        "read_write_async alloc_host_ptr bidirectional",
        "map none host_to_device",
        "map use_host_ptr device_to_host",
        "map_invalidate alloc_host_ptr host_to_device",
        "copy alloc_host_ptr host_to_device",
        "copy alloc_host_ptr device_to_host",
        "copy none device_to_device",
        "kernel copy_host_ptr read",
        "kernel none write",
        "image none host_to_device",
        "image alloc_host_ptr device_to_host",
        "image none device_to_device",
        "overlap alloc_host_ptr host_to_device"
      })
  void verifiesASoundLinkAndCatchesAWrongBit(String series) {
    assertThat(measure(series, SIZE).getVerified()).isTrue();
    flipping = true;
    Measurement spoilt = measure(series, SIZE);
    assertThat(spoilt.getOutcome()).isEqualTo(OUTCOME_CORRUPT);
    assertThat(spoilt.hasBytesPerSecond() || spoilt.getVerified()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"read_write none host_to_device", "read_write none device_to_host"})
  void aTransferThatDeliversNothingIsCorrupt(String series) {
    assertThat(measure(series, SIZE).getVerified()).isTrue();
    dropping = true;
    assertThat(measure(series, SIZE).getOutcome()).isEqualTo(OUTCOME_CORRUPT);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 15, 17, 4099, 262_147})
  void hostAndCardAgreeOnThePatternAtAnySize(int size) {
    assertThat(measure("read_write none host_to_device", size).getVerified()).isTrue();
    assertThat(measure("read_write none device_to_host", size).getVerified()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {4096, 32 << 20})
  void aZeroCopyMapHasNoRate(int size) {
    Measurement map = measure("map alloc_host_ptr device_to_host", size);
    assertThat(List.<Object>of(map.getOutcome(), map.getPlacement(), map.hasBytesPerSecond()))
        .containsExactly(OUTCOME_NOTHING_MOVED, PLACEMENT_UNIFIED, false);
  }

  @ParameterizedTest
  @ValueSource(strings = {"kernel host_nv read", "map persistent_amd host_to_device"})
  void anotherMakersFlagIsUnsupported(String series) {
    assertThat(measure(series, SIZE).getOutcome()).isEqualTo(OUTCOME_UNSUPPORTED);
  }

  @Test
  void eventTimesThatTheWallClockContradictsAreNotUsed() {
    try (CardSession lying =
        new CardSession(
            CPU,
            (context, number) ->
                new Queue(context, number, null) {
                  @Override
                  public double seconds(Event event) {
                    return 1e-9;
                  }
                },
            new PageableReserve(0),
            false)) {
      Bench distrustful = new Bench(lying);
      for (Method method : List.of(METHOD_READ_WRITE, METHOD_PING_PONG)) {
        Measurement result =
            distrustful.measure(
                MeasureSeries.newBuilder()
                    .setSeries(
                        SeriesKeys.of(
                            method,
                            MEMORY_FLAG_ALLOC_HOST_PTR,
                            DIRECTION_DEVICE_TO_HOST,
                            method == METHOD_PING_PONG ? SIZE : 16 * SIZE))
                    .build());
        assertThat(result.getTiming()).isEqualTo(TIMING_WALL_CLOCK);
        assertThat(result.getNote()).contains("event times are wrong");
        assertThat(result.getBytesPerSecond()).isBetween(1e6, 1e12);
      }
    }
    assertThat(
            List.of(
                EventClock.agree(1.21e-3, 1.23e-3),
                EventClock.agree(40e-6, 70e-6),
                EventClock.agree(0.6e-3, 1.23e-3),
                EventClock.agree(2e-3, 1.23e-3)))
        .containsExactly(true, true, false, false);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "read_write alloc_host_ptr host_to_device",
        "read_write alloc_host_ptr device_to_host"
      })
  void besideAJobNoKernelRunsAndEveryByteIsStillChecked(String series) {
    List<String> commands = new ArrayList<>();
    Bench usual = bench;
    try (CardSession beside =
        new CardSession(
            CPU,
            (context, number) ->
                new Queue(context, number, command -> commands.add(command.getName())),
            new PageableReserve(0),
            true)) {
      bench = new Bench(beside);
      assertThat(measure(series, SIZE).getVerified()).isTrue();
      assertThat(commands)
          .isNotEmpty()
          .noneMatch(name -> name.matches("(?i).*(fill|check|kernel).*"));
      assertThatThrownBy(() -> beside.verify(beside.buffers(SIZE).onCard(0), beside.freshPattern()))
          .isInstanceOf(CorruptDataException.class);
    } finally {
      bench = usual;
    }
  }
}
