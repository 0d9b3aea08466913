package busgauge.format;

import busgauge.model.Vocabulary;
import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import java.util.List;
import java.util.Map;

/** The rates between a host's cards, with a row for each sender and a column for each receiver. */
public record PeerMatrix(List<String> cards, List<List<String>> cells) {
  public static final String LEGEND =
      "GB/s from the row's card to the column's. * staged through the host's memory; ? the driver"
          + " does not say.";

  /** It has no cards where no copy between two was measured. */
  public static PeerMatrix of(Map<String, List<Measurement>> byCard) {
    List<String> cards =
        byCard.keySet().stream()
            .filter(
                pci ->
                    byCard.getOrDefault(pci, List.of()).stream()
                        .anyMatch(row -> !row.getSeries().getPeerPci().isEmpty()))
            .sorted()
            .toList();
    return new PeerMatrix(
        cards,
        cards.stream()
            .map(
                from ->
                    cards.stream()
                        .map(to -> cell(byCard.getOrDefault(from, List.of()), to))
                        .toList())
            .toList());
  }

  private static String cell(List<Measurement> figures, String to) {
    return figures.stream()
        .filter(
            row ->
                row.getSeries().getPeerPci().equals(to)
                    && row.getSeries().getDirection() != Direction.DIRECTION_BIDIRECTIONAL)
        .findFirst()
        .map(PeerMatrix::cell)
        .orElse("-");
  }

  private static String cell(Measurement row) {
    if (!row.hasBytesPerSecond()) {
      return Vocabulary.OUTCOME.word(row.getOutcome());
    }
    return Units.gigabytes(row.getBytesPerSecond())
        + switch (row.getPeerPath()) {
          case PEER_PATH_DIRECT -> "";
          case PEER_PATH_STAGED -> "*";
          case PEER_PATH_UNSPECIFIED, UNRECOGNIZED -> "?";
        };
  }
}
