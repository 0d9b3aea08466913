package busgauge.collector.ctl;

import static busgauge.v1.Cause.CAUSE_UNSPECIFIED;
import static busgauge.v1.Verdict.VERDICT_NO_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_REGRESSION;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.collector.options.ShareConverter;
import busgauge.collector.service.ComparisonService;
import busgauge.collector.service.json.ComparisonJson;
import busgauge.format.SeriesNames;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Vocabulary;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.SeriesComparison;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    description =
        "Compare two values of a fact, such as two drivers. Exit with 1 on a regression, and 3 if"
            + " the data is too thin to tell.")
final class CompareCommand implements Callable<Integer> {
  private static final double NOTICEABLE_RATIO = 0.05;

  @Parameters(
      index = "0",
      paramLabel = "FACT",
      description =
          "driver, kernel, bios, chipset, vbios, iommu, bar_bytes, numa_node, kernel_driver or"
              + " runtime.")
  String what;

  @Parameters(index = "1", paramLabel = "BASE", description = "The value in use.")
  String base;

  @Parameters(index = "2", paramLabel = "CANDIDATE", description = "The value on trial.")
  String candidate;

  @Option(
      names = "--hosts",
      paramLabel = "HOST",
      split = ",",
      description =
          "Only these hosts, by name or by a label such as rack=r3; * stands for anything.")
  List<String> hosts = List.of();

  @Option(
      names = "--tolerance",
      paramLabel = "SHARE",
      converter = ShareConverter.class,
      description = "The loss that makes a regression. Default: 5%%.")
  double tolerance = ComparisonService.DEFAULT_TOLERANCE;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Fact fact =
        Fact.named(what)
            .filter(ComparisonService.FACTS::contains)
            .orElseThrow(
                () ->
                    CommandFailure.badInput(
                        "'" + what + "' is not one of " + Fact.words(ComparisonService.FACTS)));
    Comparison result =
        client.operator(
            collector ->
                collector.compare(
                    CompareRequest.newBuilder()
                        .setFact(
                            Fact.blamedAs(fact.cause()).orElseThrow() == fact
                                ? fact.cause()
                                : CAUSE_UNSPECIFIED)
                        .setFactName(fact.word())
                        .setBase(base)
                        .setCandidate(candidate)
                        .addAllHosts(hosts)
                        .setToleranceRatio(tolerance)
                        .build()));
    if (output.json()) {
      ComparisonJson.of(result).forEach(output::print);
    } else {
      print(result);
    }
    return switch (result.getVerdict()) {
      case VERDICT_NO_REGRESSION -> 0;
      case VERDICT_REGRESSION -> 1;
      default -> 3;
    };
  }

  private void print(Comparison result) {
    Table table =
        new Table(
            "CARD",
            "SERIES",
            ">HOSTS",
            ">BASE GB/s",
            ">CANDIDATE",
            ">CHANGE",
            "95% INTERVAL",
            "VERDICT");
    for (SeriesComparison row : result.getRowsList()) {
      table.add(
          row.getCard(),
          SeriesNames.name(row.getSeries()),
          row.getBaseHosts() + (result.getPaired() ? "" : " + " + row.getCandidateHosts()),
          Units.gigabytes(row.getBaseBytesPerSecond()),
          Units.gigabytes(row.getCandidateBytesPerSecond()),
          signed(row.getChangeRatio()),
          row.hasLowRatio()
              ? signed(row.getLowRatio()) + " to " + signed(row.getHighRatio())
              : "none",
          row.getVerdict() == VERDICT_NO_REGRESSION
              ? ""
              : Vocabulary.VERDICT.word(row.getVerdict()).replace('_', ' '));
    }
    if (result.getRowsCount() > 0) {
      table.print(output.out());
      if (result.getRowsList().stream()
          .anyMatch(
              row ->
                  row.getVerdict() == VERDICT_NO_REGRESSION
                      && row.getChangeRatio() < -NOTICEABLE_RATIO)) {
        output.line(
            "A row with no verdict is within its tolerance, which is wider for noisy series such as"
                + " pageable transfers.");
      }
      output.line("");
    }
    output.line(
        switch (result.getVerdict()) {
              case VERDICT_NO_REGRESSION -> "No regression";
              case VERDICT_REGRESSION -> "Regression";
              default -> "The data is too thin to decide";
            }
            + ": "
            + candidate
            + " against "
            + base
            + (result.getPaired() ? ", each card with itself." : "."));
    result.getNotesList().forEach(output::line);
  }

  private static String signed(double ratio) {
    return String.format(Locale.ROOT, "%+.1f%%", 100 * ratio);
  }
}
