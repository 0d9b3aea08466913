package busgauge.model;

import static busgauge.v1.Cause.CAUSE_BAR;
import static busgauge.v1.Cause.CAUSE_BIOS;
import static busgauge.v1.Cause.CAUSE_CARD_SWAP;
import static busgauge.v1.Cause.CAUSE_CHIPSET;
import static busgauge.v1.Cause.CAUSE_DRIVER;
import static busgauge.v1.Cause.CAUSE_IOMMU;
import static busgauge.v1.Cause.CAUSE_KERNEL;
import static busgauge.v1.Cause.CAUSE_LINK_SPEED;
import static busgauge.v1.Cause.CAUSE_LINK_WIDTH;
import static busgauge.v1.Cause.CAUSE_NUMA;
import static busgauge.v1.Cause.CAUSE_PCIE_SETTINGS;
import static busgauge.v1.Cause.CAUSE_UNSPECIFIED;
import static busgauge.v1.Cause.CAUSE_VBIOS;
import static java.lang.Math.toIntExact;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import busgauge.v1.Cause;
import busgauge.v1.Run;
import com.google.common.collect.ImmutableList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Everything that a run records beside its figures, under the names that JSON, labels and run
 * tables give it. A new fact needs a field in run.proto and a constant at the end of this list: its
 * {@link Role} decides whether it is blamed, compared, marked in a history and used as a label.
 */
public enum Fact {
  UUID(
      Role.SLOT_CAUSE,
      CAUSE_CARD_SWAP,
      "card",
      Field.text(
          run -> run.getCard().getUuid(), (run, text) -> run.getCardBuilder().setUuid(text))),
  CARD(
      Role.SETUP,
      "model",
      Field.text(
          run -> run.getCard().getName(), (run, text) -> run.getCardBuilder().setName(text))),
  DRIVER(
      Role.SHARED_CAUSE,
      CAUSE_DRIVER,
      "driver",
      Field.text(
          run -> run.getCard().getDriver(), (run, text) -> run.getCardBuilder().setDriver(text))),
  PLATFORM(
      Role.DESCRIPTION,
      "OpenCL platform",
      Field.text(
          run -> run.getCard().getPlatform(),
          (run, text) -> run.getCardBuilder().setPlatform(text))),
  VBIOS(
      Role.SHARED_CAUSE,
      CAUSE_VBIOS,
      "VBIOS",
      Field.text(
          run -> run.getCard().getVbios(), (run, text) -> run.getCardBuilder().setVbios(text))),
  KERNEL(
      Role.SHARED_CAUSE,
      CAUSE_KERNEL,
      "kernel",
      Field.text(
          run -> run.getMachine().getKernel(),
          (run, text) -> run.getMachineBuilder().setKernel(text))),
  BIOS(
      Role.SHARED_CAUSE,
      CAUSE_BIOS,
      "BIOS",
      Field.text(
          run -> run.getMachine().getBios(), (run, text) -> run.getMachineBuilder().setBios(text))),
  BOARD(
      Role.DESCRIPTION,
      "board",
      Field.text(
          run -> run.getMachine().getBoard(),
          (run, text) -> run.getMachineBuilder().setBoard(text))),
  CHIPSET(
      Role.SHARED_CAUSE,
      CAUSE_CHIPSET,
      "chipset",
      Field.text(
          run -> run.getMachine().getChipset(),
          (run, text) -> run.getMachineBuilder().setChipset(text))),
  CHIPSET_NAME(
      Role.DESCRIPTION,
      "chipset name",
      Field.text(
          run -> run.getMachine().getChipsetName(),
          (run, text) -> run.getMachineBuilder().setChipsetName(text))),
  CPU(
      Role.DESCRIPTION,
      "processor",
      Field.text(
          run -> run.getMachine().getCpu(), (run, text) -> run.getMachineBuilder().setCpu(text))),
  IOMMU(
      Role.SHARED_CAUSE,
      CAUSE_IOMMU,
      "IOMMU mode",
      Field.text(
          run -> run.getMachine().getIommu(),
          (run, text) -> run.getMachineBuilder().setIommu(text))),
  NUMA_NODE(
      Role.SLOT_CAUSE,
      CAUSE_NUMA,
      "NUMA node",
      Field.whole(
          run -> run.getCard().hasNumaNode(),
          run -> run.getCard().getNumaNode(),
          (run, number) -> run.getCardBuilder().setNumaNode(toIntExact(number)))),
  MEMORY_BYTES(
      Role.DESCRIPTION,
      "memory",
      Field.whole(
          run -> run.getCard().hasMemoryBytes(),
          run -> run.getCard().getMemoryBytes(),
          (run, number) -> run.getCardBuilder().setMemoryBytes(number))),
  BAR_BYTES(
      Role.SHARED_CAUSE,
      CAUSE_BAR,
      "BAR size",
      Field.whole(
          run -> run.getCard().hasBarBytes(),
          run -> run.getCard().getBarBytes(),
          (run, number) -> run.getCardBuilder().setBarBytes(number))),
  LINK_GEN(
      Role.LINK_CAUSE,
      CAUSE_LINK_SPEED,
      "link generation",
      Field.whole(
          run -> run.getLink().hasGeneration(),
          run -> run.getLink().getGeneration(),
          (run, number) -> run.getLinkBuilder().setGeneration(toIntExact(number)))),
  LINK_WIDTH(
      Role.LINK_CAUSE,
      CAUSE_LINK_WIDTH,
      "link width",
      Field.whole(
          run -> run.getLink().hasWidth(),
          run -> run.getLink().getWidth(),
          (run, number) -> run.getLinkBuilder().setWidth(toIntExact(number)))),
  LINK_CAPABLE_GEN(
      Role.DESCRIPTION,
      "best link generation",
      Field.whole(
          run -> run.getLink().hasCapableGeneration(),
          run -> run.getLink().getCapableGeneration(),
          (run, number) -> run.getLinkBuilder().setCapableGeneration(toIntExact(number)))),
  LINK_CAPABLE_WIDTH(
      Role.DESCRIPTION,
      "best link width",
      Field.whole(
          run -> run.getLink().hasCapableWidth(),
          run -> run.getLink().getCapableWidth(),
          (run, number) -> run.getLinkBuilder().setCapableWidth(toIntExact(number)))),
  LINK_CORRECTABLE_ERRORS(
      Role.READING,
      "correctable errors",
      Field.whole(
          run -> run.getLink().hasCorrectableErrors(),
          run -> run.getLink().getCorrectableErrors(),
          (run, number) -> run.getLinkBuilder().setCorrectableErrors(number))),
  LINK_UNCORRECTABLE_ERRORS(
      Role.READING,
      "uncorrectable errors",
      Field.whole(
          run -> run.getLink().hasUncorrectableErrors(),
          run -> run.getLink().getUncorrectableErrors(),
          (run, number) -> run.getLinkBuilder().setUncorrectableErrors(number))),
  METHOD_VERSION(
      Role.SETUP,
      "method of measuring",
      Field.whole(
          run -> run.getMethodVersion() > 0,
          Run::getMethodVersion,
          (run, number) -> run.setMethodVersion(toIntExact(number)))),
  SERIAL(
      Role.DESCRIPTION,
      "serial number",
      Field.text(
          run -> run.getCard().getSerial(), (run, text) -> run.getCardBuilder().setSerial(text))),
  HOST_LOAD_RATIO(
      Role.READING,
      "host load",
      Field.ratio(
          run -> run.getConditions().hasHostLoadRatio(),
          run -> run.getConditions().getHostLoadRatio(),
          (run, ratio) -> run.getConditionsBuilder().setHostLoadRatio(ratio))),
  HOST_PROCESSORS(
      Role.READING,
      "processors",
      Field.whole(
          run -> run.getConditions().hasHostProcessors(),
          run -> run.getConditions().getHostProcessors(),
          (run, number) -> run.getConditionsBuilder().setHostProcessors(toIntExact(number)))),
  OTHER_CARDS_ACTIVE(
      Role.READING,
      "other cards moving data",
      Field.whole(
          run -> run.getConditions().hasOtherCardsActive(),
          run -> run.getConditions().getOtherCardsActive(),
          (run, number) -> run.getConditionsBuilder().setOtherCardsActive(toIntExact(number)))),
  TEMPERATURE_CELSIUS(
      Role.READING,
      "temperature",
      Field.whole(
          run -> run.getConditions().hasTemperatureCelsius(),
          run -> run.getConditions().getTemperatureCelsius(),
          (run, number) -> run.getConditionsBuilder().setTemperatureCelsius(toIntExact(number)))),
  THROTTLE(
      Role.READING,
      "throttling",
      Field.text(
          run -> run.getConditions().getThrottle(),
          (run, text) -> run.getConditionsBuilder().setThrottle(text))),
  BOOT_ID(
      Role.READING,
      "boot",
      Field.text(
          run -> run.getLink().getTotals().getBootId(),
          (run, text) -> run.getLinkBuilder().getTotalsBuilder().setBootId(text))),
  LINK_CORRECTABLE_TOTAL(
      Role.READING,
      "correctable errors since boot",
      Field.whole(
          run -> run.getLink().getTotals().hasCorrectable(),
          run -> run.getLink().getTotals().getCorrectable(),
          (run, number) -> run.getLinkBuilder().getTotalsBuilder().setCorrectable(number))),
  LINK_UNCORRECTABLE_TOTAL(
      Role.READING,
      "uncorrectable errors since boot",
      Field.whole(
          run -> run.getLink().getTotals().hasUncorrectable(),
          run -> run.getLink().getTotals().getUncorrectable(),
          (run, number) -> run.getLinkBuilder().getTotalsBuilder().setUncorrectable(number))),
  LINK_REPLAYS_TOTAL(
      Role.READING,
      "replays",
      Field.whole(
          run -> run.getLink().getTotals().hasReplays(),
          run -> run.getLink().getTotals().getReplays(),
          (run, number) -> run.getLinkBuilder().getTotalsBuilder().setReplays(number))),
  KERNEL_DRIVER(
      Role.SHARED_CAUSE,
      CAUSE_DRIVER,
      "kernel driver",
      Field.text(
          run -> run.getCard().getKernelDriver(),
          (run, text) -> run.getCardBuilder().setKernelDriver(text))),
  RUNTIME(
      Role.SHARED_CAUSE,
      CAUSE_DRIVER,
      "OpenCL runtime",
      Field.text(
          run -> run.getCard().getRuntime(), (run, text) -> run.getCardBuilder().setRuntime(text))),
  PCI_ID(
      Role.DESCRIPTION,
      "model's PCI ids",
      Field.text(
          run -> run.getCard().getPciId(), (run, text) -> run.getCardBuilder().setPciId(text))),
  PARTITION(
      Role.SETUP,
      "partitioning",
      Field.text(
          run -> run.getCard().getPartition(),
          (run, text) -> run.getCardBuilder().setPartition(text))),
  ROOT_PORT(
      Role.DESCRIPTION,
      "root port",
      Field.text(
          run -> run.getMachine().getRootPort(),
          (run, text) -> run.getMachineBuilder().setRootPort(text))),
  ASPM(
      Role.SLOT_CAUSE,
      CAUSE_PCIE_SETTINGS,
      "ASPM setting",
      Field.text(
          run -> run.getLink().getAspm(), (run, text) -> run.getLinkBuilder().setAspm(text))),
  ACS(
      Role.SLOT_CAUSE,
      CAUSE_PCIE_SETTINGS,
      "ACS setting",
      Field.text(run -> run.getLink().getAcs(), (run, text) -> run.getLinkBuilder().setAcs(text))),
  MAX_PAYLOAD_BYTES(
      Role.SLOT_CAUSE,
      CAUSE_PCIE_SETTINGS,
      "PCIe payload size",
      Field.whole(
          run -> run.getLink().hasMaxPayloadBytes(),
          run -> run.getLink().getMaxPayloadBytes(),
          (run, number) -> run.getLinkBuilder().setMaxPayloadBytes(toIntExact(number)))),
  MAX_READ_REQUEST_BYTES(
      Role.SLOT_CAUSE,
      CAUSE_PCIE_SETTINGS,
      "PCIe read request size",
      Field.whole(
          run -> run.getLink().hasMaxReadRequestBytes(),
          run -> run.getLink().getMaxReadRequestBytes(),
          (run, number) -> run.getLinkBuilder().setMaxReadRequestBytes(toIntExact(number)))),
  NVLINKS_ACTIVE(
      Role.READING,
      "active NVLinks",
      Field.whole(
          run -> run.getLink().hasNvlinksActive(),
          run -> run.getLink().getNvlinksActive(),
          (run, number) -> run.getLinkBuilder().setNvlinksActive(toIntExact(number)))),
  NVLINK_ERRORS_TOTAL(
      Role.READING,
      "NVLink errors",
      Field.whole(
          run -> run.getLink().hasNvlinkErrors(),
          run -> run.getLink().getNvlinkErrors(),
          (run, number) -> run.getLinkBuilder().setNvlinkErrors(number))),
  FALLEN_OFF_BUS(
      Role.READING,
      "fallen off the bus",
      Field.whole(
          run -> run.getLink().getFallenOff(),
          run -> 1,
          (run, number) -> run.getLinkBuilder().setFallenOff(number > 0))),
  CARD_LINK_GEN(
      Role.DESCRIPTION,
      "card's own link generation",
      Field.whole(
          run -> run.getLink().hasCardGeneration(),
          run -> run.getLink().getCardGeneration(),
          (run, number) -> run.getLinkBuilder().setCardGeneration(toIntExact(number)))),
  CARD_LINK_WIDTH(
      Role.DESCRIPTION,
      "card's own link width",
      Field.whole(
          run -> run.getLink().hasCardWidth(),
          run -> run.getLink().getCardWidth(),
          (run, number) -> run.getLinkBuilder().setCardWidth(toIntExact(number)))),
  PERSISTENCE(
      Role.DESCRIPTION,
      "persistence mode",
      Field.text(
          run -> run.getCard().getPersistence(),
          (run, text) -> run.getCardBuilder().setPersistence(text))),
  CONFIDENTIAL(
      Role.READING,
      "confidential mode",
      Field.whole(
          run -> run.getCard().getConfidential(),
          run -> 1,
          (run, number) -> run.getCardBuilder().setConfidential(number > 0))),
  BESIDE_JOB(
      Role.READING,
      "measured beside a job",
      Field.whole(
          run -> run.getConditions().getBesideJob(),
          run -> 1,
          (run, number) -> run.getConditionsBuilder().setBesideJob(number > 0))),
  FABRIC_DOWN(
      Role.READING,
      "fabric manager stopped",
      Field.whole(
          run -> run.getConditions().getFabricDown(),
          run -> 1,
          (run, number) -> run.getConditionsBuilder().setFabricDown(number > 0)));

  /** What a change of the fact means. The causes come first, the most direct first. */
  public enum Role {
    /** The link as it trained. One that became slower explains a loss without further proof. */
    LINK_CAUSE,
    /** Belongs to one slot, so other hosts can say nothing about it. */
    SLOT_CAUSE,
    /**
     * Many hosts can have the same value, so they are evidence about it, and it can be fleet-wide.
     */
    SHARED_CAUSE,
    /** Never blamed, but runs that differ in it are not repeats of one experiment. */
    SETUP,
    /** Only shown. */
    DESCRIPTION,
    /** Differs from run to run, so it is never a label. */
    READING
  }

  public enum Type {
    TEXT,
    WHOLE,
    /** From 0 to 1. */
    RATIO
  }

  /** The facts that can be blamed, in the order in which a sentence names them. */
  public static final ImmutableList<Fact> CAUSES =
      ImmutableList.sortedCopyOf(
          comparing(Fact::role), those(fact -> fact.cause != CAUSE_UNSPECIFIED));

  /** The causes about which other hosts are evidence. */
  public static final ImmutableList<Fact> SHARED = those(fact -> fact.role == Role.SHARED_CAUSE);

  /** What must be equal for two runs of a slot to be repeats of one experiment. */
  public static final ImmutableList<Fact> OF_SETUP =
      those(fact -> fact.cause != CAUSE_UNSPECIFIED || fact.role == Role.SETUP);

  /** Those that stay the same from run to run. */
  public static final ImmutableList<Fact> STEADY = those(fact -> fact.role != Role.READING);

  /** How a fact is read from a run and written to one. */
  private record Field(Function<Run, Object> get, BiConsumer<Run.Builder, String> set, Type type) {
    static Field text(Function<Run, Object> get, BiConsumer<Run.Builder, String> set) {
      return new Field(get, set, Type.TEXT);
    }

    static Field whole(
        Predicate<Run> known, ToLongFunction<Run> get, ObjLongConsumer<Run.Builder> set) {
      return new Field(
          run -> known.test(run) ? get.applyAsLong(run) : "",
          (run, text) -> set.accept(run, Long.parseLong(text)),
          Type.WHOLE);
    }

    static Field ratio(
        Predicate<Run> known, ToDoubleFunction<Run> get, ObjDoubleConsumer<Run.Builder> set) {
      return new Field(
          run -> known.test(run) ? get.applyAsDouble(run) : "",
          (run, text) -> set.accept(run, Double.parseDouble(text)),
          Type.RATIO);
    }
  }

  private final Role role;
  private final Cause cause;
  private final String noun;
  private final String word = name().toLowerCase(Locale.ROOT);

  @SuppressWarnings("ImmutableEnumChecker") // Stateless functions.
  private final Field field;

  Fact(Role role, String noun, Field field) {
    this(role, CAUSE_UNSPECIFIED, noun, field);
  }

  Fact(Role role, Cause cause, String noun, Field field) {
    this.role = role;
    this.cause = cause;
    this.noun = noun;
    this.field = field;
  }

  private static ImmutableList<Fact> those(Predicate<Fact> wanted) {
    return Arrays.stream(values()).filter(wanted).collect(ImmutableList.toImmutableList());
  }

  /** The first fact whose change has this cause. Empty for a cause such as {@code unknown}. */
  public static Optional<Fact> blamedAs(Cause cause) {
    return CAUSES.stream().filter(fact -> fact.cause == cause).findFirst();
  }

  /** Ignores letter case, and takes a hyphen for an underscore, or a cause's name for its fact. */
  public static Optional<Fact> named(String word) {
    String plain = word.strip().toLowerCase(Locale.ROOT).replace('-', '_');
    return Arrays.stream(values())
        .filter(fact -> fact.word.equals(plain))
        .findFirst()
        .or(() -> Vocabulary.CAUSE.find(plain).flatMap(Fact::blamedAs));
  }

  /** Whether its label is there even when it is empty. The others appear only where known. */
  public boolean alwaysALabel() {
    return compareTo(METHOD_VERSION) <= 0;
  }

  public Role role() {
    return role;
  }

  /** Unspecified for a fact that is never blamed. */
  public Cause cause() {
    return cause;
  }

  /** Its name in a sentence, such as {@code IOMMU mode}. */
  public String noun() {
    return noun;
  }

  /** Its name for programs, such as {@code numa_node}. */
  public String word() {
    return word;
  }

  public Type type() {
    return field.type();
  }

  /** A String, a Long or a Double; the empty string where unknown. */
  public Object value(Run run) {
    return field.get().apply(run);
  }

  public String of(Run run) {
    return value(run).toString();
  }

  /** A fact that either run leaves out has not changed. */
  public boolean changed(Run before, Run after) {
    if (this == CARD && !PCI_ID.of(before).isEmpty() && !PCI_ID.of(after).isEmpty()) {
      // A driver can rename a model.
      return PCI_ID.changed(before, after);
    }
    Object from = comparable(before, after);
    Object to = comparable(after, before);
    return !from.equals("") && !to.equals("") && !from.equals(to);
  }

  /**
   * A stored run with no root port has the root port as its chipset, so that is what to compare.
   */
  private Object comparable(Run run, Run other) {
    return this == CHIPSET && ROOT_PORT.of(other).isEmpty() && !ROOT_PORT.of(run).isEmpty()
        ? ROOT_PORT.value(run)
        : value(run);
  }

  /** For people: a chipset's id comes with its name. */
  public String shown(Run run) {
    return this == CHIPSET && !CHIPSET_NAME.of(run).isEmpty()
        ? of(run) + " (" + CHIPSET_NAME.of(run) + ")"
        : of(run);
  }

  /** A number is written as Java writes it. */
  public void set(Run.Builder run, String text) {
    field.set().accept(run, text);
  }

  /** Such as {@code driver, kernel}. */
  public static String words(List<Fact> facts) {
    return facts.stream().map(Fact::word).collect(joining(", "));
  }
}
