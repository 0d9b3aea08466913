package busgauge.kernels.bench;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.Outcome.OUTCOME_CORRUPT;
import static busgauge.v1.Outcome.OUTCOME_FAILED;
import static busgauge.v1.Outcome.OUTCOME_MEASURED;
import static busgauge.v1.Outcome.OUTCOME_NOTHING_MOVED;
import static busgauge.v1.Outcome.OUTCOME_UNSUPPORTED;
import static java.util.Objects.requireNonNull;

import busgauge.io.KernelFiles;
import busgauge.kernels.host.HostFacts;
import busgauge.kernels.host.Numa;
import busgauge.kernels.opencl.HostMemory;
import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Scope;
import busgauge.kernels.opencl.UnsupportedException;
import busgauge.model.SeriesKeys;
import busgauge.probe.Behaviour;
import busgauge.probe.MeasureSeries;
import busgauge.probe.Phases;
import busgauge.probe.Recipe;
import busgauge.v1.Measurement;
import busgauge.v1.Outcome;
import busgauge.v1.Timing;
import com.google.common.util.concurrent.Futures;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jocl.CLException;

/** Measures any series on one open card. */
public final class Bench {
  /** Raise it whenever a change here can move a figure: the collector then starts new baselines. */
  public static final int METHOD_VERSION = 1;

  private static final int LOAD_BYTES = 16 << 20;
  private static final int PREPARE_BYTES = 1 << 20;
  private static final int PREPARE_ROUNDS = 8;

  private final CardSession session;
  private final Placements placements;
  private final Map<String, Behaviour> behaviours = new HashMap<>();

  public Bench(CardSession session) {
    this.session = session;
    placements = new Placements(session);
  }

  /** Makes the table of test data, and has Java compile the code that fills and checks buffers. */
  public static void prepare() {
    ByteBuffer sample = HostMemory.aligned(PREPARE_BYTES);
    for (int seed = 0; seed < PREPARE_ROUNDS; seed++) {
      new Pattern(seed).fill(sample);
      new Pattern(seed).verify(sample);
    }
  }

  public Placements placements() {
    return placements;
  }

  public Phases time(Recipe recipe) {
    var unused = session.eventsTrusted(0);
    return RecipeTimer.time(session, placements, recipe);
  }

  /** Whatever goes wrong with this one series is its outcome. */
  public Measurement measure(MeasureSeries request) {
    Measurement.Builder result = Measurement.newBuilder().setSeries(request.getSeries());
    try (Scope scope = new Scope()) {
      boolean trusted = session.eventsTrusted((int) request.getSeries().getSizeBytes());
      measure(
          new TrialSetup(session, request.getSeries(), request.getWallClock() || !trusted, scope),
          request.getStartUnixMillis(),
          result);
      if (!trusted && result.hasBytesPerSecond()) {
        result.setNote("timed by the wall clock, since the driver's event times are wrong");
      }
      return result.build();
    } catch (UnsupportedException e) {
      return without(request, OUTCOME_UNSUPPORTED, e);
    } catch (CorruptDataException e) {
      return without(request, OUTCOME_CORRUPT, e);
    } catch (CLException e) {
      return without(request, OUTCOME_FAILED, e);
    }
  }

  /** Keeps the link busy while {@code reading} runs, because an idle one drops to Gen1. */
  public <T> T underLoad(Supplier<T> reading) {
    BufferCache buffers = session.buffersOfAtLeast(LOAD_BYTES);
    Runnable transfer =
        () -> {
          session
              .queue()
              .write(buffers.onCard(0), buffers.onHost(MEMORY_FLAG_ALLOC_HOST_PTR), true);
          session.releaseEvents();
        };
    transfer.run();
    FutureTask<T> read = new FutureTask<>(reading::get);
    new Thread(read, "reader").start();
    while (!read.isDone()) {
      transfer.run();
    }
    return requireNonNull(Futures.getUnchecked(read));
  }

  private void measure(TrialSetup setup, long startUnixMillis, Measurement.Builder result) {
    switch (setup.series().getMethod()) {
      case METHOD_READ_WRITE -> {
        Sampler.Samples samples = sample(setup, ReadWriteTrials.blocking(setup), result);
        if (SeriesKeys.isPinned(setup.series()) && setup.sizeBytes() >= LOAD_BYTES) {
          placements.sawLinkRate(setup.sizeBytes() / samples.bestSeconds());
        }
      }
      case METHOD_LATENCY -> sample(setup, ReadWriteTrials.latency(setup), result);
      case METHOD_READ_WRITE_ASYNC -> sample(setup, ReadWriteTrials.queued(setup), result);
      case METHOD_COPY ->
          sample(
              setup,
              setup.series().getDirection() == DIRECTION_DEVICE_TO_DEVICE
                  ? CardTrials.copy(setup)
                  : MapTrials.staged(setup),
              result);
      case METHOD_PING_PONG ->
          summarise(setup.sizeBytes(), PingPong.timing(setup), PingPong.run(setup), result);
      case METHOD_IMAGE -> sample(setup, ImageTrials.image(setup), result);
      case METHOD_HOST_MEMCPY -> sample(setup, HostTrials.memcpy(setup), result);
      case METHOD_MAP, METHOD_MAP_INVALIDATE -> {
        Memory buffer = setup.flagged();
        Behaviour behaviour = behaviour(setup, buffer, result);
        Sampler.Samples samples = sample(setup, MapTrials.map(setup, buffer), result);
        if (!behaviour.hasMapBytesPerSecond()
            || !placements.couldHaveMoved(setup.sizeBytes(), samples.typicalSeconds())) {
          result
              .setOutcome(OUTCOME_NOTHING_MOVED)
              .setNote("zero copy: mapping moves nothing")
              .clearBytesPerSecond()
              .clearSpreadRatio();
        }
      }
      case METHOD_KERNEL -> {
        Memory buffer = setup.flagged();
        behaviour(setup, buffer, result);
        sample(setup, CardTrials.kernel(setup, buffer), result);
      }
      case METHOD_OVERLAP -> {
        Overlap overlap = new Overlap(setup);
        sample(setup, overlap.trial(), result);
        result.setOverlapRatio(overlap.ratio());
      }
      case METHOD_ALL_CARDS -> {
        Trial trial = ReadWriteTrials.blocking(setup);
        summarise(
            setup.sizeBytes(),
            trial.timing(),
            startUnixMillis == 0
                ? Sampler.run(session, trial)
                : SharedWindow.run(session, trial, startUnixMillis),
            result);
      }
      case METHOD_FAR_NODE ->
          sample(setup, ReadWriteTrials.blocking(setup, farMemory(setup), setup.onCard(0)), result);
      case METHOD_PEER_COPY, METHOD_UNSPECIFIED, UNRECOGNIZED ->
          throw new UnsupportedException("no such method");
    }
  }

  private ByteBuffer farMemory(TrialSetup setup) {
    HostFacts host = new HostFacts(KernelFiles.ROOT);
    return Numa.allocateFar(
            host,
            host.complete(session.context().device().card()),
            () -> {
              ByteBuffer memory =
                  session.hostMemory(setup.flag(), setup.sizeBytes(), setup.scope());
              // A page lands where it is first written, unless the driver has placed it already.
              for (int offset = 0; offset < memory.capacity(); offset += HostMemory.PAGE_BYTES) {
                memory.put(offset, (byte) 1);
              }
              return memory;
            })
        .orElseThrow(
            () -> new UnsupportedException("no memory could be placed on another NUMA node"));
  }

  @CanIgnoreReturnValue
  private Behaviour behaviour(TrialSetup setup, Memory buffer, Measurement.Builder result) {
    Behaviour behaviour =
        behaviours.computeIfAbsent(
            setup.flag() + " " + setup.sizeBytes(),
            unused -> placements.of(buffer, CardSession.flags(setup.flag())));
    result.setPlacement(behaviour.getPlacement());
    return behaviour;
  }

  @CanIgnoreReturnValue
  private Sampler.Samples sample(TrialSetup setup, Trial trial, Measurement.Builder result) {
    Sampler.Samples samples = Sampler.run(session, trial, SeriesKeys.isPinned(setup.series()));
    summarise(setup.sizeBytes(), trial.timing(), samples, result);
    return samples;
  }

  static void summarise(
      int sizeBytes, Timing timing, Sampler.Samples samples, Measurement.Builder result) {
    if (!(samples.typicalSeconds() > 0)) {
      throw new UnsupportedException("the driver's clock is too coarse for this size");
    }
    result
        .setOutcome(OUTCOME_MEASURED)
        .setVerified(true)
        .setTiming(timing)
        .setBytesPerSecond(Math.rint(sizeBytes / samples.typicalSeconds()))
        .setSpreadRatio(samples.spread())
        .setSamples(samples.seconds().size());
  }

  private static Measurement without(
      MeasureSeries request, Outcome outcome, RuntimeException cause) {
    return Measurement.newBuilder()
        .setSeries(request.getSeries())
        .setOutcome(outcome)
        .setNote(String.valueOf(cause.getMessage()))
        .build();
  }
}
