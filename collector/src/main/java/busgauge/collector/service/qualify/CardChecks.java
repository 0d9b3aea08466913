package busgauge.collector.service.qualify;

import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.Health.HEALTH_WARNING;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.fleet.RequirementChecks;
import busgauge.collector.likeness.ReferenceHosts;
import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what is wrong with one card. Each reason is a sentence. */
record CardChecks(ReferenceHosts reference, RequirementChecks stated) {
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
    return reference.counterparts(run).isEmpty()
        ? Optional.of(
            "is a " + run.getCard().getName() + ", of which " + reference.name() + " has none")
        : Optional.empty();
  }

  private Optional<String> link(Run run) {
    Link link = run.getLink();
    if (link.hasGeneration() && !Pcie.carriesTheData(link, run.getMeasurementsList())) {
      return Optional.empty();
    }
    if (Pcie.degraded(link)) {
      return Optional.of(
          "has a "
              + Pcie.describe(link)
              + " link, though both its ends can do "
              + Pcie.describe(link.getCapableGeneration(), link.getCapableWidth()));
    }
    // On a lone host, one slot may be slower than the rest by design.
    if (stated.required().getLinkWidth() > 0 || reference.alone()) {
      return stated.link(link);
    }
    return ReferenceHosts.typical(
            reference.counterparts(run).stream().map(Run::getLink).filter(Link::hasGeneration),
            comparingDouble(Pcie::ceiling))
        .filter(usual -> Pcie.slower(Pcie.ceiling(link), Pcie.ceiling(usual)))
        .map(
            usual ->
                "has "
                    + RequirementChecks.describe(link)
                    + " where "
                    + reference.name()
                    + " has "
                    + Pcie.describe(usual));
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
                stated
                    .rate(figure.getSeries(), figure.getBytesPerSecond())
                    .or(
                        () ->
                            shortfall(run, figure)
                                .map(
                                    why ->
                                        RequirementChecks.describe(
                                                figure.getSeries(), figure.getBytesPerSecond())
                                            + ", "
                                            + why))
                    .map(clause -> clause + ReferenceHosts.load(run))
                    .stream())
        .findFirst();
  }

  private Optional<String> shortfall(Run run, Measurement figure) {
    double rate = figure.getBytesPerSecond();
    double others =
        ReferenceHosts.typical(
            reference.hosts().stream()
                .flatMap(host -> host.rates(run, figure).stream())
                .mapToDouble(Double::doubleValue));

    if (rate < (1 - reference.thresholds().outlier()) * others) {
      return Optional.of(
          Units.percent(1 - rate / others)
              + " below the "
              + Units.gigabytes(others)
              + " of like cards in "
              + reference.name());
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
            ReferenceHosts.typical(
                reference.counterparts(run).stream()
                    .mapToDouble(other -> other.getLink().getNvlinksActive())));
    return run.getLink().hasNvlinksActive() && run.getLink().getNvlinksActive() < expected
        ? Optional.of(
            "has "
                + run.getLink().getNvlinksActive()
                + " NVLinks up where "
                + reference.name()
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
