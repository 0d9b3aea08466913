package busgauge.model;

import busgauge.v1.Card;
import java.util.Optional;

/** The values of a card's {@code partition} that keep it from being measured. */
public final class Partitions {
  public static final String MIG = "mig";
  public static final String HIDDEN_BY_MIG = "hidden_by_mig";

  private Partitions() {}

  /** Why the card is left alone, for as long as it is set up so. */
  public static Optional<String> objection(Card card) {
    return switch (card.getPartition()) {
      case MIG -> Optional.of("MIG splits the card into instances, which are not measured");
      case HIDDEN_BY_MIG ->
          Optional.of("OpenCL does not list the card while another is in MIG mode");
      default -> Optional.empty();
    };
  }
}
