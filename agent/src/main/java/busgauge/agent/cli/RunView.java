package busgauge.agent.cli;

import static busgauge.v1.Method.METHOD_LATENCY;
import static busgauge.v1.Outcome.OUTCOME_NOTHING_MOVED;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import busgauge.cli.Output;
import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.format.SeriesNames;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.v1.Card;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.List;

/** How cards, measurements and runs are shown. */
final class RunView {
  private RunView() {}

  static String heading(Card card) {
    return card.getPci() + "  " + card.getName() + "  driver " + card.getDriver();
  }

  /** The fields that begin every JSON line about a card. */
  static JsonObject json(Card card) {
    return new JsonObject()
        .put("pci", card.getPci())
        .put("uuid", card.getUuid())
        .put("card", card.getName())
        .put("driver", card.getDriver());
  }

  static JsonObject json(Card card, Measurement measurement) {
    Series series = measurement.getSeries();
    return SeriesNames.fill(json(card), series)
        .put(
            "bytes_per_second",
            measurement.hasBytesPerSecond(),
            Math.round(measurement.getBytesPerSecond()))
        .put(
            "seconds",
            measurement.hasBytesPerSecond(),
            series.getSizeBytes() / measurement.getBytesPerSecond())
        .put("verified", measurement.getVerified())
        .put("outcome", Vocabulary.OUTCOME.word(measurement.getOutcome()))
        .put("spread_ratio", measurement.hasSpreadRatio(), measurement.getSpreadRatio())
        .put("samples", measurement.getSamples())
        .put("timing", Vocabulary.TIMING.word(measurement.getTiming()))
        .put("placement", Vocabulary.PLACEMENT.word(measurement.getPlacement()))
        .put("overlap_ratio", measurement.hasOverlapRatio(), measurement.getOverlapRatio())
        .put("note", measurement.getNote())
        .put("peer_path", Vocabulary.PEER_PATH.word(measurement.getPeerPath()))
        .put("peer_links", measurement.hasPeerLinks(), measurement.getPeerLinks());
  }

  static void print(Run run, Output output) {
    Link link =
        Pcie.carriesTheData(run.getLink(), run.getMeasurementsList())
            ? run.getLink()
            : Link.getDefaultInstance();
    if (output.json()) {
      for (Measurement measurement : run.getMeasurementsList()) {
        JsonObject line =
            json(run.getCard(), measurement)
                .put("link_share_ratio", Pcie.share(link, measurement))
                .put("status", Vocabulary.STATUS.word(run.getStatus()));
        for (Fact fact : Fact.values()) {
          line.put(fact.word(), fact.value(run));
        }
        output.print(line);
      }
      return;
    }
    output.line(
        heading(run.getCard())
            + (run.getLink().hasGeneration() ? "  " + LinkView.summary(run.getLink()) : ""));
    table(
            run.getMeasurementsList().stream()
                .sorted(comparing(measurement -> measurement.getSeries().getMethod()))
                .toList(),
            link)
        .print(output.out());
    if (run.getLink().hasGeneration() && !link.hasGeneration()) {
      output.line("Transfers beat that link's ceiling, so it is not the path that the data takes.");
    }
    output.line("");
  }

  static Table table(List<Measurement> measurements, Link link) {
    Table table =
        new Table(
            "METHOD",
            "MEMORY FLAG",
            "DIRECTION",
            ">SIZE",
            ">GB/s",
            ">SPREAD",
            ">OF LINK",
            "LIVES ON",
            "NOTE");
    for (Measurement measurement : measurements) {
      Series series = measurement.getSeries();
      double share = Pcie.share(link, measurement);
      boolean rated = measurement.hasBytesPerSecond() && series.getMethod() != METHOD_LATENCY;
      table.add(
          Vocabulary.METHOD.word(series.getMethod()),
          Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag()),
          Vocabulary.DIRECTION.word(series.getDirection()),
          Units.size(series.getSizeBytes()),
          rated ? Units.gigabytes(measurement.getBytesPerSecond()) : "-",
          measurement.hasSpreadRatio() ? Units.percent(measurement.getSpreadRatio()) : "",
          rated && !Double.isNaN(share) ? Units.percent(share) : "",
          Vocabulary.PLACEMENT.word(measurement.getPlacement()),
          note(measurement));
    }
    return table;
  }

  private static String note(Measurement measurement) {
    if (measurement.getOutcome() == OUTCOME_NOTHING_MOVED) {
      return measurement.getNote();
    }
    if (!measurement.hasBytesPerSecond()) {
      return Vocabulary.OUTCOME.word(measurement.getOutcome()) + ": " + measurement.getNote();
    }
    if (!measurement.getSeries().getPeerPci().isEmpty()) {
      return ("to "
              + measurement.getSeries().getPeerPci()
              + " "
              + Vocabulary.PEER_PATH.word(measurement.getPeerPath()))
          .strip();
    }
    if (measurement.hasOverlapRatio()) {
      return Units.percent(measurement.getOverlapRatio()) + " hidden behind a kernel";
    }
    return measurement.getSeries().getMethod() == METHOD_LATENCY
        ? Units.seconds(measurement.getSeries().getSizeBytes() / measurement.getBytesPerSecond())
        : measurement.getNote();
  }

  /** One line for a log. */
  static String summary(Run run) {
    String status = Vocabulary.STATUS.word(run.getStatus());
    if (run.getCard().getPci().equals(Pcie.NO_CARD)) {
      return "nothing to measure: " + run.getDetail();
    }
    if (run.getStatus() != RUN_STATUS_MEASURED) {
      return run.getCard().getPci()
          + " "
          + status
          + ": "
          + run.getDetail()
          + (run.getStatus() == RUN_STATUS_BUSY && run.getLink().hasGeneration()
              ? "; its link is " + Pcie.describe(run.getLink())
              : "");
    }
    String pinned =
        run.getMeasurementsList().stream()
            .limit(2)
            .filter(Measurement::hasBytesPerSecond)
            .map(
                measurement ->
                    "; pinned "
                        + Vocabulary.DIRECTION.word(measurement.getSeries().getDirection())
                        + " "
                        + Units.gigabytes(measurement.getBytesPerSecond())
                        + " GB/s")
            .collect(joining());
    return run.getCard().getPci()
        + " "
        + status
        + " "
        + run.getMeasurementsList().stream().filter(Measurement::getVerified).count()
        + " series"
        + (run.getConditions().getBesideJob() ? " beside a job" : "")
        + pinned
        + FindingText.disturbances(run.getConditions()).stream()
            .map(clause -> "; " + clause)
            .collect(joining());
  }
}
