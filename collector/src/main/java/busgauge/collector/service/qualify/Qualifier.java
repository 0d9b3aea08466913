package busgauge.collector.service.qualify;

import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static java.util.stream.Collectors.joining;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.service.HostNames;
import busgauge.collector.service.ServiceException;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.HostVerdict;
import busgauge.v1.Qualification;
import busgauge.v1.QualifyRequest;
import java.util.List;
import java.util.stream.Stream;

/** Says PASS or FAIL of each host of a delivery. */
public record Qualifier(FleetSnapshot fleet, Thresholds thresholds) {
  /** Each card is compared with every other. */
  private static final int MOST_HOSTS = 256;

  public Qualification qualify(QualifyRequest request) {
    List<Delivered> batch = hosts(request.getHostsList());
    List<Delivered> like = request.getLike().isEmpty() ? batch : hosts(List.of(request.getLike()));
    if (request.getHostsCount() == 0 || batch.size() > MOST_HOSTS || like.size() > MOST_HOSTS) {
      throw ServiceException.invalid("name from 1 to " + MOST_HOSTS + " hosts");
    }
    if (!request.getLike().isEmpty() && like.stream().anyMatch(host -> host.runs().isEmpty())) {
      throw ServiceException.invalid(request.getLike() + " has no figures to compare with");
    }
    Standard standard = new Standard(request, like, thresholds);
    Qualification.Builder result =
        Qualification.newBuilder().setBasis(basis(request, batch.size()));
    for (Delivered host : batch) {
      HostVerdict.Builder verdict =
          result
              .addHostsBuilder()
              .setHost(host.host().name())
              .addAllReasons(new HostChecks(standard, host).reasons());
      host.cards().forEach(card -> verdict.addAllReasons(new CardChecks(standard).reasons(card)));
      host.host()
          .allFindings()
          .filter(finding -> finding.getKind() == FINDING_KIND_VANISHED)
          .forEach(finding -> verdict.addReasons(finding.getPci() + " has vanished."));
    }
    return result.build();
  }

  private List<Delivered> hosts(List<String> names) {
    return new HostNames(names, fleet).required().stream().map(Delivered::of).toList();
  }

  private static String basis(QualifyRequest request, int hosts) {
    return "Judged against "
        + Stream.of(
                request.getCards() > 0 ? Units.count(request.getCards(), "card") : "",
                request.getLinkWidth() > 0
                    ? Pcie.describe(request.getLinkGeneration(), request.getLinkWidth())
                    : "",
                request.getMinBytesPerSecond() > 0
                    ? Units.gigabytes(request.getMinBytesPerSecond()) + " GB/s"
                    : "",
                !request.getLike().isEmpty()
                    ? "the host " + request.getLike()
                    : hosts > 1 ? "the batch of " + hosts + " hosts" : "the host's own cards")
            .filter(part -> !part.isEmpty())
            .collect(joining(", "))
        + ".";
  }
}
