package busgauge.collector.service.qualify;

import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.RequirementChecks;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.likeness.HostDifferences;
import busgauge.collector.likeness.HostFigures;
import busgauge.collector.likeness.ReferenceHosts;
import busgauge.collector.service.HostNames;
import busgauge.collector.service.ServiceException;
import busgauge.format.Units;
import busgauge.model.CardPair;
import busgauge.v1.Qualification;
import busgauge.v1.QualifyRequest;
import busgauge.v1.Requirements;
import java.util.ArrayList;
import java.util.List;

/** Says PASS or FAIL of each host of a delivery. */
public record Qualifier(FleetSnapshot fleet, Thresholds thresholds) {
  /** Each card is compared with every other. */
  private static final int MOST_HOSTS = 256;

  public Qualification qualify(QualifyRequest request) {
    List<HostFigures> batch = hosts(request.getHostsList());
    List<HostFigures> good =
        request.getLike().isEmpty() ? List.of() : hosts(List.of(request.getLike()));
    if (request.getHostsCount() == 0 || batch.size() > MOST_HOSTS || good.size() > MOST_HOSTS) {
      throw ServiceException.invalid("name from 1 to " + MOST_HOSTS + " hosts");
    }
    if (good.stream().anyMatch(host -> host.runs().isEmpty())) {
      throw ServiceException.invalid(request.getLike() + " has no figures to compare with");
    }
    RequirementChecks stated =
        new RequirementChecks(
            Requirements.newBuilder()
                .setCards(request.getCards())
                .setLinkGeneration(request.getLinkGeneration())
                .setLinkWidth(request.getLinkWidth())
                .setMinBytesPerSecond(request.getMinBytesPerSecond())
                .build());
    Qualification.Builder result =
        Qualification.newBuilder()
            .setBasis(
                "Judged against "
                    + (stated.words().isEmpty() ? "" : stated.words() + ", ")
                    + (!good.isEmpty()
                        ? "the host " + request.getLike()
                        : batch.size() > 1
                            ? "the batch of " + batch.size() + " hosts"
                            : "the host's own cards")
                    + ".");
    for (HostFigures host : batch) {
      // A delivery may be of several kinds of machine.
      ReferenceHosts reference =
          good.isEmpty()
              ? new ReferenceHosts(
                  "the batch",
                  batch.stream()
                      .filter(other -> host.runs().isEmpty() || other.has(host.runs().get(0)))
                      .toList(),
                  true,
                  thresholds)
              : new ReferenceHosts(request.getLike(), good, false, thresholds);
      result.addHostsBuilder().setHost(host.name()).addAllReasons(reasons(host, reference, stated));
    }
    return result.build();
  }

  private List<String> reasons(
      HostFigures host, ReferenceHosts reference, RequirementChecks stated) {
    List<String> reasons = new ArrayList<>();
    if (host.cards().isEmpty()) {
      reasons.add("It has reported no card.");
    } else {
      stated.cards(host.cards().size()).ifPresent(clause -> reasons.add("It " + clause + "."));
      new HostDifferences(reference, host)
          .all().stream()
              .filter(
                  each ->
                      each.aspect() != HostDifferences.Aspect.CARDS
                          || stated.required().getCards() == 0)
              .forEach(each -> reasons.add(each.text()));
    }
    CardPair.among(host.runs()).stream()
        .filter(CardPair::broken)
        .min(comparingDouble(CardPair::rate))
        .ifPresent(
            pair ->
                reasons.add(
                    "Direct copies "
                        + pair.name()
                        + " reach "
                        + Units.gigabytes(pair.rate())
                        + " GB/s, where both cards reach "
                        + Units.gigabytes(pair.hostRate())
                        + " to the host."));
    host.cards().forEach(card -> reasons.addAll(new CardChecks(reference, stated).reasons(card)));
    fleet
        .host(host.name())
        .allFindings()
        .filter(finding -> finding.getKind() == FINDING_KIND_VANISHED)
        .forEach(finding -> reasons.add(finding.getPci() + " has vanished."));
    return reasons;
  }

  private List<HostFigures> hosts(List<String> names) {
    return new HostNames(names, fleet)
        .required().stream().map(host -> new HostFigures(host, Cards::figures)).toList();
  }
}
