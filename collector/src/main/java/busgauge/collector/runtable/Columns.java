package busgauge.collector.runtable;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.ingest.RunCheck;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Labels;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.RunStatus;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every column of a run table but {@code time}: how it is written, and how it is read. */
final class Columns {
  static final String TIME = "time";
  private static final String PEER_PCI = "peer_pci";
  private static final String PEER_PATH = "peer_path";
  private static final String PEER_LINKS = "peer_links";
  private static final String PEER_CEILING = "peer_ceiling_bytes_per_second";
  static final List<String> REQUIRED =
      List.of(
          TIME,
          "host",
          "pci",
          "card",
          "driver",
          "method",
          "memory_flag",
          "direction",
          "size_bytes",
          "bytes_per_second");

  /** {@code read} is given only a cell that is not empty. */
  record Column<M, B>(String name, Function<M, String> write, BiConsumer<B, String> read) {}

  /** The same on every row of a run. */
  static final List<Column<Run, Run.Builder>> OF_RUN =
      Stream.concat(
              Stream.<Column<Run, Run.Builder>>of(
                  new Column<>("host", Run::getHost, (run, text) -> run.setHost(label(text))),
                  new Column<>(
                      "pci",
                      run -> run.getCard().getPci(),
                      (run, text) ->
                          run.getCardBuilder()
                              .setPci(Pcie.address(text).orElseGet(() -> label(text)))),
                  new Column<>(
                      "busy",
                      run -> String.valueOf(run.getStatus() == RUN_STATUS_BUSY),
                      (run, text) ->
                          run.setStatus(Cells.truth(text) ? RUN_STATUS_BUSY : RUN_STATUS_MEASURED)),
                  new Column<>(
                      "status", run -> Vocabulary.STATUS.word(run.getStatus()), Columns::status),
                  new Column<>("detail", Run::getDetail, Run.Builder::setDetail),
                  new Column<>(
                      "device_type",
                      run -> Vocabulary.DEVICE_TYPE.word(run.getCard().getType()),
                      (run, text) ->
                          run.getCardBuilder().setType(Vocabulary.DEVICE_TYPE.parse(text))),
                  new Column<>(
                      "host_cards",
                      run -> String.join(" ", run.getHostCardsList()),
                      (run, text) ->
                          run.addAllHostCards(Splitter.on(' ').omitEmptyStrings().split(text))),
                  new Column<>(
                      "link_hops",
                      run -> Hops.write(run.getLink().getHopsList()),
                      (run, text) -> run.getLinkBuilder().addAllHops(Hops.read(text)))),
              Arrays.stream(Fact.values())
                  .map(
                      fact ->
                          new Column<Run, Run.Builder>(
                              fact.word(), fact::of, (run, text) -> set(fact, run, text))))
          .toList();

  /** Empty on the one row of a run that measured nothing. */
  static final List<Column<Measurement, Measurement.Builder>> OF_MEASUREMENT =
      List.of(
          new Column<>(
              "method",
              row -> Vocabulary.METHOD.word(row.getSeries().getMethod()),
              (row, text) -> row.getSeriesBuilder().setMethod(Vocabulary.METHOD.parse(text))),
          new Column<>(
              "memory_flag",
              row -> Vocabulary.MEMORY_FLAG.word(row.getSeries().getMemoryFlag()),
              (row, text) ->
                  row.getSeriesBuilder().setMemoryFlag(Vocabulary.MEMORY_FLAG.parse(text))),
          new Column<>(
              "direction",
              row -> Vocabulary.DIRECTION.word(row.getSeries().getDirection()),
              (row, text) -> row.getSeriesBuilder().setDirection(Vocabulary.DIRECTION.parse(text))),
          new Column<>(
              "size_bytes",
              row -> String.valueOf(row.getSeries().getSizeBytes()),
              (row, text) -> row.getSeriesBuilder().setSizeBytes(size(text))),
          new Column<>(
              "bytes_per_second",
              row ->
                  row.hasBytesPerSecond()
                      ? String.valueOf(Math.round(row.getBytesPerSecond()))
                      : "",
              Columns::rate),
          new Column<>(
              "outcome",
              row -> Vocabulary.OUTCOME.word(row.getOutcome()),
              (row, text) -> row.setOutcome(Vocabulary.OUTCOME.parse(text))),
          new Column<>(
              "verified",
              row -> String.valueOf(row.getVerified()),
              (row, text) -> row.setVerified(Cells.truth(text))),
          new Column<>(
              "spread_ratio",
              row -> row.hasSpreadRatio() ? plain(row.getSpreadRatio()) : "",
              (row, text) -> row.setSpreadRatio(Cells.ratio(text))),
          new Column<>(
              "samples",
              row -> String.valueOf(row.getSamples()),
              (row, text) -> row.setSamples(Math.toIntExact(Cells.whole(text)))),
          new Column<>(
              "timing",
              row -> Vocabulary.TIMING.word(row.getTiming()),
              (row, text) -> row.setTiming(Vocabulary.TIMING.parse(text))),
          new Column<>(
              "placement",
              row -> Vocabulary.PLACEMENT.word(row.getPlacement()),
              (row, text) -> row.setPlacement(Vocabulary.PLACEMENT.parse(text))),
          new Column<>(
              "overlap_ratio",
              row -> row.hasOverlapRatio() ? plain(row.getOverlapRatio()) : "",
              (row, text) -> row.setOverlapRatio(Cells.ratio(text))),
          new Column<>("note", Measurement::getNote, Measurement.Builder::setNote),
          new Column<>(
              PEER_PCI,
              row -> row.getSeries().getPeerPci(),
              (row, text) ->
                  row.getSeriesBuilder()
                      .setPeerPci(Pcie.address(text).orElseGet(() -> label(text)))),
          new Column<>(
              PEER_PATH,
              row -> Vocabulary.PEER_PATH.word(row.getPeerPath()),
              (row, text) -> row.setPeerPath(Vocabulary.PEER_PATH.parse(text))),
          new Column<>(
              PEER_LINKS,
              row -> row.hasPeerLinks() ? String.valueOf(row.getPeerLinks()) : "",
              (row, text) -> row.setPeerLinks(Math.toIntExact(Cells.whole(text)))),
          new Column<>(
              PEER_CEILING,
              row ->
                  row.hasPeerCeilingBytesPerSecond()
                      ? String.valueOf(Math.round(row.getPeerCeilingBytesPerSecond()))
                      : "",
              (row, text) -> row.setPeerCeilingBytesPerSecond((double) Cells.whole(text))));

  /**
   * The required ones come first, and the rest in the order in which they were added, so that no
   * column ever moves.
   */
  static final List<String> NAMES =
      Streams.concat(
              REQUIRED.stream(),
              runColumnsUpTo(Fact.METHOD_VERSION),
              OF_MEASUREMENT.stream().map(Column::name).takeWhile(name -> !name.equals(PEER_LINKS)),
              runColumnsUpTo(Fact.FALLEN_OFF_BUS),
              Stream.of(PEER_LINKS, PEER_CEILING),
              OF_RUN.stream().map(Column::name))
          .distinct()
          .toList();

  private static final Set<String> NO_VALUE =
      Set.of("null", "n/a", "na", "#n/a", "nan", "none", "-");

  /** The facts that are either so or not. */
  private static final Set<Fact> FLAGS =
      Set.of(Fact.FALLEN_OFF_BUS, Fact.CONFIDENTIAL, Fact.BESIDE_JOB, Fact.FABRIC_DOWN);

  private Columns() {}

  private static Stream<String> runColumnsUpTo(Fact last) {
    return OF_RUN.stream()
        .map(Column::name)
        .filter(name -> Fact.named(name).orElse(last).compareTo(last) <= 0);
  }

  /** Someone who marks an exported run as busy means it, whatever its status says. */
  private static void status(Run.Builder run, String text) {
    RunStatus status = Vocabulary.STATUS.parse(text);
    run.setStatus(
        status == RUN_STATUS_MEASURED && run.getStatus() == RUN_STATUS_BUSY
            ? RUN_STATUS_BUSY
            : status);
  }

  private static void set(Fact fact, Run.Builder run, String text) {
    if (fact.type() == Fact.Type.TEXT) {
      fact.set(run, label(text));
    } else if (FLAGS.contains(fact) && !NO_VALUE.contains(text.toLowerCase(Locale.ROOT))) {
      fact.set(run, Cells.truth(text) ? "1" : "0");
    } else if (!NO_VALUE.contains(text.toLowerCase(Locale.ROOT)) && !text.equals("-1")) {
      fact.set(
          run,
          fact.type() == Fact.Type.WHOLE
              ? String.valueOf(
                  text.matches("-\\d{1,18}") ? Long.parseLong(text) : Cells.whole(text))
              : String.valueOf(share(text)));
    }
  }

  private static double share(String text) {
    double share = Cells.ratio(text);
    if (share > 1) {
      throw new IllegalArgumentException(
          BadTableException.quote(text) + " is not a share from 0 to 1; write 0.4 or 40%");
    }
    return share;
  }

  private static void rate(Measurement.Builder row, String text) {
    if (NO_VALUE.contains(text.toLowerCase(Locale.ROOT))) {
      return;
    }
    double rate = Cells.number(text).doubleValue();
    if (!RunCheck.isRate(rate)) {
      throw new IllegalArgumentException(
          BadTableException.quote(text)
              + " is not a possible rate in bytes a second, not GB/s; leave the cell empty where"
              + " nothing moved");
    }
    row.setBytesPerSecond(rate);
  }

  private static long size(String text) {
    long bytes = text.endsWith("B") ? Units.parseSize(text) : Cells.whole(text);
    if (bytes == 0) {
      throw new IllegalArgumentException("a size must be above zero");
    }
    return bytes;
  }

  private static String label(String text) {
    Labels.problem(text, false)
        .ifPresent(
            problem -> {
              throw new IllegalArgumentException("the text " + problem);
            });
    return text;
  }

  private static String plain(double value) {
    return BigDecimal.valueOf(value).toPlainString();
  }
}
