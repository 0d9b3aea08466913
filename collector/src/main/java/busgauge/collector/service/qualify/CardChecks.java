package busgauge.collector.service.qualify;

import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.Health.HEALTH_WARNING;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.QualifyRequest;
import busgauge.v1.Run;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what is wrong with one card. Each reason is a sentence. */
record CardChecks(Standard standard) {
  List<String> reasons(CardState card) {
    Run last = card.getLast();
    if (!card.hasMeasured()
        || (last.getStatus() != RUN_STATUS_MEASURED && last.getStatus() != RUN_STATUS_BUSY)) {
      return List.of(
          card.getPci()
              + " has no figures: its latest run is "
              + Vocabulary.STATUS.word(last.getStatus())
              + FindingText.detail(last)
              + ".");
    }
    Run run = card.getMeasured();
    // A slow link explains a slow figure.
    return Streams.concat(
            model(run).stream(),
            link(run).or(() -> rate(run)).stream(),
            nvLinks(run).stream(),
            errors(card))
        .map(reason -> card.getPci() + " " + reason + ".")
        .toList();
  }

  private Optional<String> model(Run run) {
    return standard.counterparts(run).isEmpty()
        ? Optional.of(
            "is a " + run.getCard().getName() + ", of which " + standard.name() + " has none")
        : Optional.empty();
  }

  private Optional<String> link(Run run) {
    Link link = run.getLink();
    QualifyRequest stated = standard.stated();
    if (!link.hasGeneration()) {
      return stated.getLinkWidth() > 0 ? Optional.of("shows no PCIe link") : Optional.empty();
    }
    if (!Pcie.carriesTheData(link, run.getMeasurementsList())) {
      return Optional.empty();
    }
    Link expected =
        stated.getLinkWidth() > 0
            ? Link.newBuilder()
                .setGeneration(stated.getLinkGeneration())
                .setWidth(stated.getLinkWidth())
                .build()
            : Standard.typical(
                    standard.counterparts(run).stream()
                        .map(Run::getLink)
                        .filter(Link::hasGeneration),
                    comparingDouble(Pcie::ceiling))
                .orElse(link);
    String capable = Pcie.describe(link.getCapableGeneration(), link.getCapableWidth());
    if (Pcie.degraded(link)) {
      return Optional.of(
          "has a " + Pcie.describe(link) + " link, though both its ends can do " + capable);
    }
    return Pcie.slower(Pcie.ceiling(link), Pcie.ceiling(expected))
        ? Optional.of(
            "has a "
                + Pcie.describe(link)
                + " link"
                + (link.hasCapableGeneration() && !Pcie.upperEndUnknown(link)
                    ? ", which is all that its slot can do,"
                    : "")
                + (stated.getLinkWidth() > 0
                    ? " instead of "
                    : " where " + standard.name() + " has ")
                + Pcie.describe(expected))
        : Optional.empty();
  }

  private Optional<String> rate(Run run) {
    if (Headline.DIRECTIONS.stream()
        .noneMatch(direction -> Headline.of(run, direction).hasBytesPerSecond())) {
      return Optional.of("has no pinned figure");
    }
    return Headline.DIRECTIONS.stream()
        .map(direction -> Headline.of(run, direction))
        .filter(Measurement::hasBytesPerSecond)
        .flatMap(
            figure ->
                shortfall(run, figure)
                    .map(
                        why ->
                            "reaches "
                                + Units.gigabytes(figure.getBytesPerSecond())
                                + " GB/s in "
                                + SeriesNames.plain(figure.getSeries())
                                + ", "
                                + why
                                + Standard.load(run))
                    .stream())
        .findFirst();
  }

  private Optional<String> shortfall(Run run, Measurement figure) {
    double rate = figure.getBytesPerSecond();
    double others =
        Standard.typical(
            standard.hosts().stream()
                .flatMap(host -> host.rates(run, figure).stream())
                .mapToDouble(Double::doubleValue));
    if (rate < standard.stated().getMinBytesPerSecond()) {
      return Optional.of(
          "below the required " + Units.gigabytes(standard.stated().getMinBytesPerSecond()));
    }
    if (rate < (1 - standard.thresholds().outlier()) * others) {
      return Optional.of(
          Units.percent(1 - rate / others)
              + " below the "
              + Units.gigabytes(others)
              + " of like cards in "
              + standard.name());
    }
    double share = Slowness.shareOfLink(run, figure.getSeries(), rate);
    return share < Slowness.LEAST_SHARE_OF_LINK
        ? Optional.of(
            "only " + Units.percent(share) + " of its " + Pcie.describe(run.getLink()) + " link")
        : Optional.empty();
  }

  private Optional<String> nvLinks(Run run) {
    long expected =
        Math.round(
            Standard.typical(
                standard.counterparts(run).stream()
                    .mapToDouble(other -> other.getLink().getNvlinksActive())));
    return run.getLink().hasNvlinksActive() && run.getLink().getNvlinksActive() < expected
        ? Optional.of(
            "has "
                + run.getLink().getNvlinksActive()
                + " NVLinks up where "
                + standard.name()
                + " has "
                + expected)
        : Optional.empty();
  }

  /** What the judge holds against the card, so that the two never disagree. */
  private static Stream<String> errors(CardState card) {
    return card.getFindingsList().stream()
        .filter(
            finding ->
                Severity.of(finding).compareTo(HEALTH_WARNING) >= 0
                    && finding.getKind() != FINDING_KIND_LINK_DEGRADED)
        .map(
            finding ->
                "has the open finding "
                    + finding.getId()
                    + ": "
                    + finding.getEvidence().replaceFirst("\\.$", ""));
  }
}
