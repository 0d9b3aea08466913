package busgauge.agent.check;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.format.Units;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.model.Slowness;
import busgauge.model.Vocabulary;
import busgauge.v1.Baseline;
import busgauge.v1.Expectation;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.util.List;
import java.util.Optional;

/** Says whether one run shows a card fit for jobs. */
public final class RunFaults {

  private RunFaults() {}

  /**
   * What is wrong, in a few words. A busy run shows nothing, nor does a loss that other work
   * explains.
   */
  public static Optional<String> fault(Run run, Expectation expected) {
    if (run.getStatus() == RUN_STATUS_BUSY) {
      return Optional.empty();
    }
    if (run.getStatus() != RUN_STATUS_MEASURED) {
      return Optional.of(Vocabulary.STATUS.word(run.getStatus()) + ": " + run.getDetail());
    }
    return ofLink(run, expected)
        .or(() -> slowness(run, expected).filter(unused -> !excused(run, expected)));
  }

  /** A loss that other work may explain, so that the run shows the card neither bad nor well. */
  public static Optional<String> doubt(Run run, Expectation expected) {
    return run.getStatus() == RUN_STATUS_MEASURED && fault(run, expected).isEmpty()
        ? slowness(run, expected)
        : Optional.empty();
  }

  /** Without a baseline, a pinned transfer is held against what any healthy card reaches. */
  private static boolean excused(Run run, Expectation expected) {
    List<Baseline> baselines = baselines(run, expected);
    return Slowness.otherWorkExplains(
        run,
        series ->
            baselines.stream()
                .filter(baseline -> baseline.getSeries().equals(series))
                .mapToDouble(Baseline::getBytesPerSecond)
                .findFirst()
                .orElse(
                    SeriesKeys.isPinned(series)
                        ? Slowness.HEALTHY_SHARE_OF_LINK * Pcie.ceiling(run.getLink())
                        : 0),
        expected.getFallen());
  }

  private static Optional<String> slowness(Run run, Expectation expected) {
    return shortOfLink(run, expected)
        .or(
            () ->
                baselines(run, expected).stream()
                    .flatMap(baseline -> below(run, baseline).stream())
                    .findFirst());
  }

  /** Those of this very card, for what this run measured and how. */
  public static List<Baseline> baselines(Run run, Expectation expected) {
    boolean comparable =
        expected.getUuid().equals(run.getCard().getUuid())
            && expected.getMethodVersion() == run.getMethodVersion();
    return expected.getBaselinesList().stream()
        .filter(
            baseline ->
                comparable
                    && run.getMeasurementsList().stream()
                        .anyMatch(row -> row.getSeries().equals(baseline.getSeries())))
        .toList();
  }

  private static Optional<String> ofLink(Run run, Expectation expected) {
    Link link = run.getLink();
    if (link.getUncorrectableErrors() > 0) {
      return Optional.of("uncorrectable PCIe errors");
    }
    if (!Pcie.carriesTheData(link, run.getMeasurementsList())) {
      return Optional.empty();
    }
    if (Pcie.degradedBeyond(link, expected.getAcceptedLinkBytesPerSecond())) {
      return Optional.of(
          "link "
              + Pcie.describe(link)
              + ", can do "
              + Pcie.describe(link.getCapableGeneration(), link.getCapableWidth()));
    }
    return Optional.empty();
  }

  private static Optional<String> shortOfLink(Run run, Expectation expected) {
    Link link = run.getLink();
    return Headline.DIRECTIONS.stream()
        .map(direction -> Headline.of(run, direction))
        .filter(
            row ->
                Slowness.shareOfLink(run, row.getSeries(), row.getBytesPerSecond())
                        < Slowness.LEAST_SHARE_OF_LINK
                    && !isUsual(row, run, expected))
        .findFirst()
        .map(
            row ->
                figure(row)
                    + " is "
                    + Units.percent(Pcie.share(link, row))
                    + " of "
                    + Pcie.describe(link));
  }

  /** A low level that an operator has accepted is no reason to drain a node. */
  private static boolean isUsual(Measurement row, Run run, Expectation expected) {
    return expected.getAcceptedLevel()
        && baselines(run, expected).stream()
            .anyMatch(baseline -> baseline.getSeries().equals(row.getSeries()));
  }

  private static Optional<String> below(Run run, Baseline baseline) {
    return run.getMeasurementsList().stream()
        .filter(
            row ->
                row.getSeries().equals(baseline.getSeries())
                    && row.hasBytesPerSecond()
                    && row.getBytesPerSecond() < baseline.getFloorBytesPerSecond())
        .findFirst()
        .map(
            row ->
                figure(row)
                    + " is "
                    + Units.percent(1 - row.getBytesPerSecond() / baseline.getBytesPerSecond())
                    + " below its baseline "
                    + Units.gigabytes(baseline.getBytesPerSecond()));
  }

  private static String figure(Measurement row) {
    return Vocabulary.DIRECTION.word(row.getSeries().getDirection())
        + " "
        + Units.gigabytes(row.getBytesPerSecond())
        + " GB/s";
  }
}
