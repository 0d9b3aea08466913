package busgauge.model;

import static java.lang.Math.toIntExact;

import busgauge.v1.Run;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** The facts of a run, under the names that JSON, labels and run tables give them. */
public enum Fact {
  UUID(run -> run.getCard().getUuid(), (run, text) -> run.getCardBuilder().setUuid(text)),
  CARD(run -> run.getCard().getName(), (run, text) -> run.getCardBuilder().setName(text)),
  DRIVER(run -> run.getCard().getDriver(), (run, text) -> run.getCardBuilder().setDriver(text)),
  PLATFORM(
      run -> run.getCard().getPlatform(), (run, text) -> run.getCardBuilder().setPlatform(text)),
  VBIOS(run -> run.getCard().getVbios(), (run, text) -> run.getCardBuilder().setVbios(text)),
  KERNEL(
      run -> run.getMachine().getKernel(), (run, text) -> run.getMachineBuilder().setKernel(text)),
  BIOS(run -> run.getMachine().getBios(), (run, text) -> run.getMachineBuilder().setBios(text)),
  BOARD(run -> run.getMachine().getBoard(), (run, text) -> run.getMachineBuilder().setBoard(text)),
  CHIPSET(
      run -> run.getMachine().getChipset(),
      (run, text) -> run.getMachineBuilder().setChipset(text)),
  CHIPSET_NAME(
      run -> run.getMachine().getChipsetName(),
      (run, text) -> run.getMachineBuilder().setChipsetName(text)),
  CPU(run -> run.getMachine().getCpu(), (run, text) -> run.getMachineBuilder().setCpu(text)),
  IOMMU(run -> run.getMachine().getIommu(), (run, text) -> run.getMachineBuilder().setIommu(text)),
  NUMA_NODE(
      run -> run.getCard().hasNumaNode(),
      run -> run.getCard().getNumaNode(),
      (run, number) -> run.getCardBuilder().setNumaNode(toIntExact(number))),
  MEMORY_BYTES(
      run -> run.getCard().hasMemoryBytes(),
      run -> run.getCard().getMemoryBytes(),
      (run, number) -> run.getCardBuilder().setMemoryBytes(number)),
  BAR_BYTES(
      run -> run.getCard().hasBarBytes(),
      run -> run.getCard().getBarBytes(),
      (run, number) -> run.getCardBuilder().setBarBytes(number)),
  LINK_GEN(
      run -> run.getLink().hasGeneration(),
      run -> run.getLink().getGeneration(),
      (run, number) -> run.getLinkBuilder().setGeneration(toIntExact(number))),
  LINK_WIDTH(
      run -> run.getLink().hasWidth(),
      run -> run.getLink().getWidth(),
      (run, number) -> run.getLinkBuilder().setWidth(toIntExact(number))),
  LINK_CAPABLE_GEN(
      run -> run.getLink().hasCapableGeneration(),
      run -> run.getLink().getCapableGeneration(),
      (run, number) -> run.getLinkBuilder().setCapableGeneration(toIntExact(number))),
  LINK_CAPABLE_WIDTH(
      run -> run.getLink().hasCapableWidth(),
      run -> run.getLink().getCapableWidth(),
      (run, number) -> run.getLinkBuilder().setCapableWidth(toIntExact(number))),
  LINK_CORRECTABLE_ERRORS(
      run -> run.getLink().hasCorrectableErrors(),
      run -> run.getLink().getCorrectableErrors(),
      (run, number) -> run.getLinkBuilder().setCorrectableErrors(number)),
  LINK_UNCORRECTABLE_ERRORS(
      run -> run.getLink().hasUncorrectableErrors(),
      run -> run.getLink().getUncorrectableErrors(),
      (run, number) -> run.getLinkBuilder().setUncorrectableErrors(number)),
  METHOD_VERSION(
      run -> run.getMethodVersion() > 0,
      Run::getMethodVersion,
      (run, number) -> run.setMethodVersion(toIntExact(number)));

  @SuppressWarnings("ImmutableEnumChecker") // Stateless functions.
  private final Function<Run, Object> getter;

  @SuppressWarnings("ImmutableEnumChecker")
  private final BiConsumer<Run.Builder, String> setter;

  private final boolean numeric;
  private final String word = name().toLowerCase(Locale.ROOT);

  Fact(Function<Run, Object> getter, BiConsumer<Run.Builder, String> setter) {
    this.getter = getter;
    this.setter = setter;
    numeric = false;
  }

  Fact(Predicate<Run> known, ToLongFunction<Run> getter, ObjLongConsumer<Run.Builder> setter) {
    this.getter = run -> known.test(run) ? getter.applyAsLong(run) : "";
    this.setter = (run, text) -> setter.accept(run, Long.parseLong(text));
    numeric = true;
  }

  public String word() {
    return word;
  }

  public boolean numeric() {
    return numeric;
  }

  /** A String or a Long; the empty string where unknown. */
  public Object value(Run run) {
    return getter.apply(run);
  }

  public String of(Run run) {
    return value(run).toString();
  }

  /** A numeric fact takes decimal digits. */
  public void set(Run.Builder run, String text) {
    setter.accept(run, text);
  }
}
