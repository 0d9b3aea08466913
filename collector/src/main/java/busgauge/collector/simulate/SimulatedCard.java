package busgauge.collector.simulate;

import static busgauge.v1.DeviceType.DEVICE_TYPE_GPU;
import static busgauge.v1.Direction.DIRECTION_BIDIRECTIONAL;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_READ;
import static busgauge.v1.Direction.DIRECTION_WRITE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_COPY_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_HOST_NV;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_USE_HOST_PTR;
import static busgauge.v1.Method.METHOD_COPY;
import static busgauge.v1.Method.METHOD_HOST_MEMCPY;
import static busgauge.v1.Method.METHOD_KERNEL;
import static busgauge.v1.Method.METHOD_LATENCY;
import static busgauge.v1.Method.METHOD_MAP;
import static busgauge.v1.Method.METHOD_MAP_INVALIDATE;
import static busgauge.v1.Method.METHOD_READ_WRITE;
import static busgauge.v1.Method.METHOD_READ_WRITE_ASYNC;
import static busgauge.v1.Outcome.OUTCOME_MEASURED;
import static busgauge.v1.Placement.PLACEMENT_DEVICE;
import static busgauge.v1.Placement.PLACEMENT_HOST;
import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.v1.Card;
import busgauge.v1.Direction;
import busgauge.v1.Link;
import busgauge.v1.Machine;
import busgauge.v1.MemoryFlag;
import busgauge.v1.Method;
import busgauge.v1.Placement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** A card that does not exist. Change its facts or its speed, then ask it for a run. */
public final class SimulatedCard {
  /** By which the pages know to say that their data is simulated. */
  public static final String PLATFORM = "simulated";

  public static final long SIZE_BYTES = 64 * Units.MIB;
  public static final Series PINNED_UP =
      series(METHOD_READ_WRITE, MEMORY_FLAG_ALLOC_HOST_PTR, DIRECTION_HOST_TO_DEVICE);
  public static final Series PINNED_DOWN =
      series(METHOD_READ_WRITE, MEMORY_FLAG_ALLOC_HOST_PTR, DIRECTION_DEVICE_TO_HOST);
  public static final Series PAGEABLE_UP =
      series(METHOD_READ_WRITE, MEMORY_FLAG_NONE, DIRECTION_HOST_TO_DEVICE);
  public static final Series MAP_UP =
      series(METHOD_MAP, MEMORY_FLAG_NONE, DIRECTION_HOST_TO_DEVICE);

  /** The standard profile's series that have a rate, with their healthy share of the link. */
  private static final Map<Series, Double> SHARES = shares();

  /** The facts of its next runs. */
  public final Run.Builder facts;

  private final Map<Series, Double> factors = new HashMap<>();

  public SimulatedCard(String host, String pci, String model, int generation, int width) {
    facts =
        Run.newBuilder()
            .setHost(host)
            .setStatus(RUN_STATUS_MEASURED)
            .setMethodVersion(1)
            .setCard(
                Card.newBuilder()
                    .setPci(pci)
                    .setName(model)
                    .setDriver("570.86.15")
                    .setPlatform(PLATFORM)
                    .setType(DEVICE_TYPE_GPU)
                    .setUuid("GPU-" + UUID.nameUUIDFromBytes((host + pci).getBytes(UTF_8))))
            .setMachine(
                Machine.newBuilder()
                    .setKernel("6.8.0-51")
                    .setBios("2.4")
                    .setBoard("simulated board")
                    .setChipset("8086:352a")
                    .setIommu("passthrough"))
            .setLink(
                Link.newBuilder()
                    .setGeneration(generation)
                    .setWidth(width)
                    .setCapableGeneration(generation)
                    .setCapableWidth(width));
  }

  /** Multiplies the rate of some series from now on. */
  public void scale(Predicate<Series> which, double factor) {
    SHARES.keySet().stream()
        .filter(which)
        .forEach(series -> factors.merge(series, factor, (a, b) -> a * b));
  }

  /** {@code noise} gives each series' factor for this one run; zero leaves the series out. */
  public Run run(Instant time, ToDoubleFunction<Series> noise) {
    Run.Builder run =
        facts
            .clone()
            .setTimeUnixMillis(time.toEpochMilli())
            .setId(
                "simulated-"
                    + facts.getHost()
                    + "-"
                    + facts.getCard().getPci()
                    + "-"
                    + time.toEpochMilli());
    Link link = facts.getLink();
    run.getLinkBuilder()
        .addHopsBuilder()
        .setUpstream(
            link.getHopsCount() == 0
                ? "0000:00:01.0"
                : facts.getCard().getPci().replaceFirst(".:00.0$", "2:00.0"))
        .setDownstream(facts.getCard().getPci())
        .setLimiting(true)
        .setGeneration(link.getGeneration())
        .setWidth(link.getWidth())
        .setCapableGeneration(link.getCapableGeneration())
        .setCapableWidth(link.getCapableWidth());
    SHARES.forEach(
        (series, share) -> {
          double rate =
              Pcie.ceiling(link)
                  * share
                  * factors.getOrDefault(series, 1.0)
                  * noise.applyAsDouble(series);
          if (rate > 0) {
            run.addMeasurementsBuilder()
                .setSeries(series)
                .setOutcome(OUTCOME_MEASURED)
                .setVerified(true)
                .setSamples(15)
                .setSpreadRatio(0.002)
                .setBytesPerSecond(Math.rint(rate))
                .setPlacement(placement(series));
          }
        });
    return run.build();
  }

  private static Placement placement(Series series) {
    return switch (series.getMethod()) {
      case METHOD_MAP, METHOD_MAP_INVALIDATE, METHOD_KERNEL ->
          series.getMemoryFlag() == MEMORY_FLAG_HOST_NV ? PLACEMENT_HOST : PLACEMENT_DEVICE;
      default -> PLACEMENT_UNSPECIFIED;
    };
  }

  private static Map<Series, Double> shares() {
    Map<Series, Double> shares = new LinkedHashMap<>();
    for (MemoryFlag flag :
        List.of(MEMORY_FLAG_ALLOC_HOST_PTR, MEMORY_FLAG_NONE, MEMORY_FLAG_USE_HOST_PTR)) {
      shares.put(
          series(METHOD_READ_WRITE, flag, DIRECTION_HOST_TO_DEVICE),
          flag == MEMORY_FLAG_NONE ? 0.2 : 0.85);
      shares.put(
          series(METHOD_READ_WRITE, flag, DIRECTION_DEVICE_TO_HOST),
          flag == MEMORY_FLAG_NONE ? 0.25 : 0.845);
      shares.put(series(METHOD_MAP, flag, DIRECTION_HOST_TO_DEVICE), 0.42);
      shares.put(series(METHOD_MAP, flag, DIRECTION_DEVICE_TO_HOST), 0.83);
      shares.put(series(METHOD_MAP_INVALIDATE, flag, DIRECTION_HOST_TO_DEVICE), 0.835);
    }
    shares.put(series(METHOD_MAP, MEMORY_FLAG_COPY_HOST_PTR, DIRECTION_DEVICE_TO_HOST), 0.83);
    shares.put(
        series(METHOD_READ_WRITE_ASYNC, MEMORY_FLAG_ALLOC_HOST_PTR, DIRECTION_BIDIRECTIONAL), 1.55);
    shares.put(series(METHOD_COPY, MEMORY_FLAG_NONE, DIRECTION_DEVICE_TO_DEVICE), 25.0);
    shares.put(series(METHOD_KERNEL, MEMORY_FLAG_ALLOC_HOST_PTR, DIRECTION_READ), 40.0);
    shares.put(series(METHOD_KERNEL, MEMORY_FLAG_HOST_NV, DIRECTION_READ), 0.79);
    shares.put(series(METHOD_KERNEL, MEMORY_FLAG_HOST_NV, DIRECTION_WRITE), 0.8);
    shares.put(series(METHOD_HOST_MEMCPY, MEMORY_FLAG_NONE, DIRECTION_HOST_TO_HOST), 0.22);
    shares.put(
        SeriesKeys.of(METHOD_LATENCY, MEMORY_FLAG_ALLOC_HOST_PTR, DIRECTION_HOST_TO_DEVICE, 4),
        4e-6);
    return shares;
  }

  private static Series series(Method method, MemoryFlag flag, Direction direction) {
    return SeriesKeys.of(method, flag, direction, SIZE_BYTES);
  }
}
