package busgauge.kernels.nvidia;

import static busgauge.v1.DeviceType.DEVICE_TYPE_GPU;
import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.Throttle;
import busgauge.probe.CardProcess;
import busgauge.probe.CardUse;
import busgauge.probe.Traffic;
import busgauge.v1.Card;
import busgauge.v1.Conditions;
import busgauge.v1.ErrorTotals;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.ObjectArrays;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One card as NVML knows it. Whatever the card or its driver cannot tell is left out. */
public record NvmlCard(Nvml nvml, Pointer handle) {
  private static final int MOST_PROCESSES = 512;

  /** nvmlProcessInfo_t as longs: the process id, its bytes of memory, and two MIG ids. */
  private static final int PROCESS_LONGS = 3;

  /** nvmlMemory_v2_t as longs: version, total, reserved, free and used. */
  private static final int MEMORY_LONGS = 5;

  private static final int FREE = 3;
  private static final int USED = 4;

  private static final long MEMORY_VERSION = (2L << 24) | (MEMORY_LONGS * Long.BYTES);
  private static final int MODE_PROHIBITED = 2;
  private static final int MODE_EXCLUSIVE_PROCESS = 3;
  private static final int TEXT_BYTES = 256;
  private static final int UNSIGNED_INT = 1;
  private static final int FABRIC_STATE_OFFSET = 24;

  /** The states "not started" and "in progress". */
  private static final Set<Integer> FABRIC_NOT_READY = Set.of(1, 2);

  private static final int CORRECTABLE_ERRORS_FIELD = 173;
  private static final int TRAFFIC_SAMPLES = 8;

  /** Compute work runs in the performance states P0 to P2. */
  private static final int SLOWEST_WORKING_STATE = 2;

  private static final int VENDOR = 0x10de;

  /** In nvmlPciInfo_t, the address follows a short one of 16 bytes and five numbers. */
  private static final int BUS_ID_OFFSET = 36;

  private static final ImmutableMap<Throttle, Long> THROTTLE_BITS =
      ImmutableMap.of(
          Throttle.POWER_CAP,
          0x4L,
          Throttle.HARDWARE,
          0x8L,
          Throttle.THERMAL,
          0x20L,
          Throttle.HARDWARE_THERMAL,
          0x40L,
          Throttle.POWER_BRAKE,
          0x80L);

  /**
   * Its processes and memory, which take little time to read. Empty where the list cannot be read.
   */
  Optional<CardUse.Builder> occupants() {
    OptionalLong usedBefore = memory(USED);
    Map<Integer, CardProcess.Builder> byPid = new TreeMap<>();
    if (!list(
        "nvmlDeviceGetComputeRunningProcesses_v3", byPid, process -> process.setCompute(true))) {
      return Optional.empty();
    }
    list("nvmlDeviceGetMPSComputeRunningProcesses_v3", byPid, process -> process.setCompute(true));
    list("nvmlDeviceGetGraphicsRunningProcesses_v3", byPid, process -> process.setGraphics(true));
    CardUse.Builder use =
        CardUse.newBuilder().setMemoryIsHosts(number("nvmlDeviceGetNumaNodeId").isPresent());
    byPid.forEach(
        (pid, process) -> use.addProcesses(process.setName(text("nvmlSystemGetProcessName", pid))));
    // With the lower of two readings, an allocation in between cannot look like a hidden process.
    LongStream.concat(usedBefore.stream(), memory(USED).stream())
        .min()
        .ifPresent(use::setUsedBytes);
    return Optional.of(use);
  }

  /** The same, with its utilisation and compute mode. */
  public Optional<CardUse> use() {
    return occupants()
        .map(
            use -> {
              utilisationPercent().ifPresent(use::setUtilisationPercent);
              memory(FREE).ifPresent(use::setFreeBytes);
              long mode = number("nvmlDeviceGetComputeMode").orElse(-1);
              Map<Integer, CardProcess.Builder> mpsClients = new TreeMap<>();
              use.setShareable(
                  mode == 0
                      && !inMigMode()
                      && list(
                          "nvmlDeviceGetMPSComputeRunningProcesses_v3", mpsClients, process -> {})
                      && mpsClients.isEmpty());
              return use.setProhibited(mode == MODE_PROHIBITED)
                  .setExclusive(mode == MODE_EXCLUSIVE_PROCESS)
                  .build();
            });
  }

  /** Adds the serial number, the persistence mode and the confidential mode. */
  public Card complete(Card card) {
    Card.Builder complete = card.toBuilder().setSerial(text("nvmlDeviceGetSerial", handle));
    number("nvmlDeviceGetPersistenceMode")
        .ifPresent(mode -> complete.setPersistence(mode == 0 ? "off" : "on"));
    // nvmlConfComputeSystemState_t has the environment, the feature's state and the tools' mode.
    int[] state = new int[3];
    return complete
        .setConfidential(
            nvml.call("nvmlSystemGetConfComputeState", (Object) state) == Nvml.SUCCESS
                && state[1] == 1)
        .build();
  }

  /** Adds the card's replays, and its corrected errors where the host has no AER count of them. */
  public void addErrors(ErrorTotals.Builder totals) {
    number("nvmlDeviceGetPcieReplayCounter").ifPresent(totals::setReplays);
    if (!totals.hasCorrectable()) {
      field(CORRECTABLE_ERRORS_FIELD, 0).ifPresent(totals::setCorrectable);
    }
  }

  /**
   * Whether it is working at clocks that keep its link at full speed. A Grace card's data takes
   * another path.
   */
  public boolean worksOverPcie() {
    return utilisationPercent().orElse(0) > 0
        && number("nvmlDeviceGetPerformanceState").orElse(Long.MAX_VALUE) <= SLOWEST_WORKING_STATE
        && number("nvmlDeviceGetNumaNodeId").isEmpty();
  }

  private OptionalInt utilisationPercent() {
    int[] percents = new int[2];
    return nvml.call("nvmlDeviceGetUtilizationRates", handle, percents) == Nvml.SUCCESS
        ? OptionalInt.of(percents[0])
        : OptionalInt.empty();
  }

  /** The mean of a few samples, since a job moves its data in bursts. It takes about 0.3 s. */
  public Traffic traffic() {
    double[] sums = new double[2];
    for (int sample = 0; sample < 2 * TRAFFIC_SAMPLES; sample++) {
      OptionalLong kilobytes = number("nvmlDeviceGetPcieThroughput", sample % 2);
      if (kilobytes.isEmpty()) {
        return Traffic.getDefaultInstance();
      }
      sums[sample % 2] += (double) (kilobytes.getAsLong() * Units.KIB);
    }
    return Traffic.newBuilder()
        .setBytesPerSecond(Math.max(sums[0], sums[1]) / TRAFFIC_SAMPLES)
        .build();
  }

  /** Its temperature and throttling. */
  public Conditions conditions() {
    Conditions.Builder conditions = Conditions.newBuilder();
    number("nvmlDeviceGetTemperature", 0)
        .ifPresent(celsius -> conditions.setTemperatureCelsius((int) celsius));
    long[] bits = new long[1];
    if (nvml.call("nvmlDeviceGetCurrentClocksThrottleReasons", handle, bits) == Nvml.SUCCESS) {
      conditions.setThrottle(
          Throttle.text(Maps.filterValues(THROTTLE_BITS, bit -> (bits[0] & bit) != 0).keySet()));
    }
    return conditions.build();
  }

  /** The sum of both directions. NVML counts each for 20 ms, so it takes that long twice. */
  OptionalLong pcieBytesPerSecond() {
    return IntStream.of(0, 1)
        .mapToObj(direction -> number("nvmlDeviceGetPcieThroughput", direction))
        .flatMapToLong(OptionalLong::stream)
        .map(kilobytes -> kilobytes * Units.KIB)
        .reduce(Long::sum);
  }

  /** One field of nvmlMemory_v2_t. What the driver reserves for itself is neither used nor free. */
  private OptionalLong memory(int field) {
    long[] memory = new long[MEMORY_LONGS];
    memory[0] = MEMORY_VERSION;
    return nvml.call("nvmlDeviceGetMemoryInfo_v2", handle, memory) == Nvml.SUCCESS
        ? OptionalLong.of(memory[field])
        : OptionalLong.empty();
  }

  @CanIgnoreReturnValue
  private boolean list(
      String function,
      Map<Integer, CardProcess.Builder> byPid,
      Consumer<CardProcess.Builder> mark) {
    int[] count = {MOST_PROCESSES};
    long[] rows = new long[MOST_PROCESSES * PROCESS_LONGS];
    if (nvml.call(function, handle, count, rows) != Nvml.SUCCESS) {
      return false;
    }
    Set<Integer> seen = new HashSet<>();
    for (int i = 0; i < count[0]; i++) {
      // A container may show one id for several processes, which must still count as several.
      int pid = (int) rows[i * PROCESS_LONGS];
      mark.accept(
          byPid
              .computeIfAbsent(seen.add(pid) ? pid : -i, unused -> CardProcess.newBuilder())
              .setMemoryBytes(Math.max(0, rows[i * PROCESS_LONGS + 1])));
    }
    return true;
  }

  /** Calls a function of the card whose last argument receives an unsigned int. */
  OptionalLong number(String function, Object... arguments) {
    int[] value = new int[1];
    return call(function, arguments, value)
        ? OptionalLong.of(Integer.toUnsignedLong(value[0]))
        : OptionalLong.empty();
  }

  private String text(String function, Object subject) {
    byte[] text = new byte[TEXT_BYTES];
    return nvml.call(function, subject, text, text.length) == Nvml.SUCCESS
        ? Native.toString(text, UTF_8).strip()
        : "";
  }

  /** Empty where NVML does not say. */
  public Optional<String> address() {
    return address("nvmlDeviceGetPciInfo_v3");
  }

  /** Calls a function of the card whose last argument receives an nvmlPciInfo_t. */
  Optional<String> address(String function, Object... arguments) {
    byte[] info = new byte[TEXT_BYTES];
    return call(function, arguments, info)
        ? Pcie.address(Native.toString(Arrays.copyOfRange(info, BUS_ID_OFFSET, info.length), UTF_8))
        : Optional.empty();
  }

  private boolean call(String function, Object[] arguments, Object result) {
    return nvml.call(
            function, ObjectArrays.concat(ObjectArrays.concat((Object) handle, arguments), result))
        == Nvml.SUCCESS;
  }

  /**
   * One of NVML's numbered fields. {@code scope} chooses the link, where the field is about one.
   */
  OptionalLong field(int id, int scope) {
    // nvmlFieldValue_t as longs: its id and scope, two times, its type and status, and its value.
    long[] field = {((long) scope << Integer.SIZE) | id, 0, 0, 0, 0};
    if (nvml.call("nvmlDeviceGetFieldValues", handle, 1, field) != Nvml.SUCCESS
        || field[3] >> Integer.SIZE != Nvml.SUCCESS) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(
        (int) field[3] == UNSIGNED_INT ? Integer.toUnsignedLong((int) field[4]) : field[4]);
  }

  /** Whether MIG splits it into instances. */
  public boolean inMigMode() {
    int[] current = new int[1];
    return nvml.call("nvmlDeviceGetMigMode", handle, current, new int[1]) == Nvml.SUCCESS
        && current[0] == 1;
  }

  /** For a card that OpenCL does not list. */
  public Card describe(String pci) {
    byte[] driver = new byte[TEXT_BYTES];
    var unused = nvml.call("nvmlSystemGetDriverVersion", driver, driver.length);
    return Card.newBuilder()
        .setPci(pci)
        .setType(DEVICE_TYPE_GPU)
        .setVendorId(VENDOR)
        .setName(text("nvmlDeviceGetName", handle))
        .setUuid(text("nvmlDeviceGetUUID", handle))
        .setDriver(Native.toString(driver, UTF_8))
        .build();
  }

  public boolean persistent() {
    return number("nvmlDeviceGetPersistenceMode").orElse(1) != 0;
  }

  /**
   * Whether the card waits to be registered by the fabric manager. Only Hopper and later cards say
   * so.
   */
  public boolean waitsForFabric() {
    // nvmlGpuFabricInfo_t has a UUID of 16 bytes, a status, a clique, and then the state.
    byte[] info = new byte[TEXT_BYTES];
    return call("nvmlDeviceGetGpuFabricInfo", new Object[0], info)
        && FABRIC_NOT_READY.contains((int) info[FABRIC_STATE_OFFSET]);
  }
}
