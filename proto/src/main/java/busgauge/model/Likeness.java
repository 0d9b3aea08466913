package busgauge.model;

import busgauge.v1.Link;
import busgauge.v1.Run;
import com.google.common.collect.Comparators;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What makes two cards alike, so that their figures may be compared: the model, the best link that
 * the slot allows, and the method of measuring. Each number is zero where it is unknown.
 *
 * @param model its PCI ids, or its name where a run has none
 */
public record Likeness(String model, int generation, int width, int methodVersion) {
  public static Likeness of(Run run) {
    Link link = run.getLink();
    // A guest cannot see what its slot allows, so the link that it was given stands for that.
    boolean given = Pcie.upperEndUnknown(link);
    return new Likeness(
        run.getCard().getConfidential() ? model(run) + " in confidential mode" : model(run),
        given ? link.getGeneration() : link.getCapableGeneration(),
        given ? link.getWidth() : link.getCapableWidth(),
        run.getMethodVersion());
  }

  /**
   * Whether a value of the fact should act the same on both: a BIOS version means nothing on
   * another board, and a driver may harm only one model or one chipset.
   */
  public static boolean underFact(Fact fact, Run a, Run b) {
    return fact == Fact.BIOS
        ? !Fact.BOARD.changed(a, b)
        : !Fact.CARD.changed(a, b) && !Fact.CHIPSET.changed(a, b);
  }

  /**
   * A name for the likeness of each of these runs, such as {@code NVIDIA H200, Gen5 x16}. A model
   * that goes by several names gets one of them, and a run without PCI ids gets that of its
   * namesakes.
   */
  public static Function<Run, String> labels(Stream<Run> runs) {
    Map<String, String> ids = new HashMap<>();
    Map<String, String> names = new HashMap<>();
    runs.map(Run::getCard)
        .filter(card -> !card.getPciId().isEmpty())
        .forEach(
            card -> {
              ids.put(card.getName(), card.getPciId());
              names.merge(card.getPciId(), card.getName(), Comparators::min);
            });
    Map<Map.Entry<Likeness, String>, String> made = new ConcurrentHashMap<>();
    return run ->
        made.computeIfAbsent(
            Map.entry(of(run), run.getCard().getName()),
            key -> {
              Likeness likeness = key.getKey();
              return names.getOrDefault(
                      ids.getOrDefault(likeness.model, likeness.model), key.getValue())
                  + (likeness.generation > 0
                      ? ", " + Pcie.describe(likeness.generation, likeness.width)
                      : "");
            });
  }

  /** The card's PCI ids, or its name where the run has none. */
  public static String model(Run run) {
    return run.getCard().getPciId().isEmpty() ? run.getCard().getName() : run.getCard().getPciId();
  }
}
