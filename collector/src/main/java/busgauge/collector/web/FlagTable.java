package busgauge.collector.web;

import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.Method.METHOD_LATENCY;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import busgauge.collector.fleet.Cards;
import busgauge.format.PageLinks;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.SeriesKeys;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.v1.Measurement;
import busgauge.v1.MemoryFlag;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One run's figures, with a row for each method and direction and a column for each memory flag.
 */
record FlagTable(List<String> flags, List<Row> rows, List<String> placements) {

  /** {@code series} is empty for a cell with no rate to chart. */
  record Cell(String flag, String figure, String detail, String series, boolean low) {
    boolean any() {
      return !figure.isEmpty() || !detail.isEmpty();
    }
  }

  record Row(String method, String direction, String size, List<Cell> cells) {}

  static FlagTable of(Run run, CardState card) {
    List<Measurement> known =
        run.getMeasurementsList().stream()
            .filter(
                row -> SeriesKeys.known(row.getSeries()) && row.getSeries().getPeerPci().isEmpty())
            .toList();
    List<MemoryFlag> flags =
        known.stream().map(row -> row.getSeries().getMemoryFlag()).distinct().sorted().toList();
    Map<Series, Measurement> bySeries = Maps.uniqueIndex(known, Measurement::getSeries);
    List<Row> rows =
        known.stream()
            .map(row -> row.getSeries().toBuilder().clearMemoryFlag().build())
            .distinct()
            .sorted(
                comparing(Series::getMethod)
                    .thenComparing(Series::getDirection)
                    .thenComparing(Series::getSizeBytes))
            .map(
                series ->
                    new Row(
                        Vocabulary.METHOD.word(series.getMethod()),
                        Vocabulary.DIRECTION.word(series.getDirection()),
                        Units.size(series.getSizeBytes()),
                        flags.stream()
                            .map(
                                flag ->
                                    cell(
                                        Vocabulary.MEMORY_FLAG.word(flag),
                                        bySeries.get(
                                            series.toBuilder().setMemoryFlag(flag).build()),
                                        run,
                                        card))
                            .toList()))
            .toList();
    List<String> placements =
        flags.stream()
            .map(
                flag ->
                    known.stream()
                        .filter(row -> row.getSeries().getMemoryFlag() == flag)
                        .map(row -> Vocabulary.PLACEMENT.word(row.getPlacement()))
                        .filter(word -> !word.isEmpty())
                        .distinct()
                        .collect(joining(", ")))
            .toList();
    return new FlagTable(
        flags.stream().map(Vocabulary.MEMORY_FLAG::word).toList(), rows, placements);
  }

  private static Cell cell(String flag, @Nullable Measurement row, Run run, CardState card) {
    if (row == null || !row.hasBytesPerSecond()) {
      return new Cell(
          flag,
          "",
          row == null ? "" : Vocabulary.OUTCOME.word(row.getOutcome()).replace('_', ' '),
          "",
          false);
    }
    Series series = row.getSeries();
    if (series.getMethod() == METHOD_LATENCY) {
      return new Cell(
          flag, Units.seconds(series.getSizeBytes() / row.getBytesPerSecond()), "", "", false);
    }
    // The mark and its size are those of the falls behind its open drops.
    List<Fall> falls =
        card.getFindingsList().stream()
            .filter(finding -> finding.getKind() == FINDING_KIND_DROP)
            .flatMap(finding -> Cards.falls(card, finding).stream())
            .filter(fall -> fall.getSeries().equals(series) && fall.getPci().isEmpty())
            .toList();
    double ratio =
        falls.stream()
            .mapToDouble(fall -> fall.getAfter() / fall.getBefore())
            .reduce(1, (a, b) -> a * b);
    boolean low = !falls.isEmpty() && run.getTimeUnixMillis() >= falls.get(0).getOnsetUnixMillis();
    return new Cell(
        flag,
        Units.gigabytes(row.getBytesPerSecond()),
        low ? "−" + Units.percent(1 - ratio) : "",
        PageLinks.encode(SeriesNames.name(series)),
        low);
  }
}
