package busgauge.model;

import busgauge.v1.Run;

/**
 * What makes two cards alike, so that their figures may be compared: the model, the best link that
 * the slot allows, and the method of measuring. Each number is zero where it is unknown.
 */
public record Likeness(String model, int generation, int width, int methodVersion) {
  public static Likeness of(Run run) {
    return new Likeness(
        run.getCard().getName(),
        run.getLink().getCapableGeneration(),
        run.getLink().getCapableWidth(),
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

  /** Such as {@code NVIDIA H200, Gen5 x16}. */
  public String label() {
    return model + (generation > 0 ? ", " + Pcie.describe(generation, width) : "");
  }
}
