package busgauge.collector.insight;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;
import static busgauge.v1.FindingKind.FINDING_KIND_UNMEASURED;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.Health.HEALTH_CRITICAL;
import static busgauge.v1.Health.HEALTH_NOTICE;
import static busgauge.v1.Health.HEALTH_OK;
import static busgauge.v1.Health.HEALTH_PENDING;
import static busgauge.v1.Health.HEALTH_WARNING;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.store.Committed;
import busgauge.model.Headline;
import busgauge.state.CardState;
import busgauge.state.HostState;
import busgauge.state.SeriesState;
import busgauge.v1.CardStatus;
import busgauge.v1.Direction;
import busgauge.v1.Finding;
import busgauge.v1.FleetStatus;
import busgauge.v1.Health;
import busgauge.v1.HostStatus;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The fleet as it stands, worst first. */
public record Overview(Committed state, Clock clock) {
  /** Agents call in every minute. */
  private static final Duration REACHABLE = Duration.ofMinutes(3);

  /** Throws NoSuchElementException for a name that fits no host. */
  public FleetStatus of(HostNames wanted) {
    Map<String, HostStatus.Builder> hosts = new TreeMap<>();
    Function<String, HostStatus.Builder> entry =
        name -> hosts.computeIfAbsent(name, unused -> HostStatus.newBuilder().setHost(name));
    for (HostState host : state.hosts()) {
      if (wanted.test(host.getHost())) {
        entry
            .apply(host.getHost())
            .setLastContactUnixMillis(host.getLastContactUnixMillis())
            .addAllFindings(host.getFindingsList())
            .setReachable(
                host.getHeartbeat().getEverySeconds() > 0
                    && clock.millis() - host.getLastContactUnixMillis() < REACHABLE.toMillis());
      }
    }
    state.cards().stream()
        .filter(card -> wanted.test(card.getHost()))
        .forEach(card -> entry.apply(card.getHost()).addCards(status(card)));
    wanted.requireEachIn(hosts.keySet());

    FleetStatus.Builder fleet = FleetStatus.newBuilder();
    hosts.values().stream()
        .map(
            host ->
                host.setHealth(
                        Stream.concat(
                                Stream.of(health(host.getFindingsList(), host.getCardsCount() > 0)),
                                host.getCardsList().stream().map(CardStatus::getHealth))
                            .max(naturalOrder())
                            .orElseThrow())
                    .build())
        .sorted(comparing(HostStatus::getHealth).reversed())
        .forEach(fleet::addHosts);
    Set<List<Object>> blamed =
        fleet.getHostsList().stream()
            .flatMap(Overview::findings)
            .map(Overview::blame)
            .collect(toSet());
    return fleet
        .addAllFleetFindings(
            state.fleetFindings().stream()
                .filter(finding -> blamed.contains(blame(finding)))
                .toList())
        .build();
  }

  /** A host's own, and then its cards'. */
  public static Stream<Finding> findings(HostStatus host) {
    return Stream.concat(
        host.getFindingsList().stream(),
        host.getCardsList().stream().flatMap(card -> card.getFindingsList().stream()));
  }

  /** Worst first, with each of the {@code shared} findings in place of those that it stands for. */
  public static List<Finding> condense(List<Finding> shared, Stream<Finding> own) {
    Set<List<Object>> covered = shared.stream().map(Overview::blame).collect(toSet());
    return Stream.concat(shared.stream(), own.filter(finding -> !covered.contains(blame(finding))))
        .sorted(comparing((Finding finding) -> health(finding)).reversed())
        .toList();
  }

  /** Equal for findings that have one cause and culprit. */
  private static List<Object> blame(Finding finding) {
    return List.of(finding.getCause(), finding.getCulprit());
  }

  /** As the severities of the alert rules. */
  public static Health health(Finding finding) {
    return switch (finding.getKind()) {
      case FINDING_KIND_CORRUPT, FINDING_KIND_VANISHED -> HEALTH_CRITICAL;
      case FINDING_KIND_PLACEMENT_CHANGED, FINDING_KIND_UNMEASURED -> HEALTH_NOTICE;
      default -> HEALTH_WARNING;
    };
  }

  /** A skipped run knows little, so the facts are those of the latest figures. */
  public static Run facts(CardState card) {
    return card.hasMeasured() ? card.getMeasured() : card.getLast();
  }

  public static CardStatus status(CardState card) {
    return CardStatus.newBuilder()
        .setCard(facts(card).getCard())
        .setHealth(health(card.getFindingsList(), card.hasMeasured()))
        .setStatus(card.getLast().getStatus())
        .setDetail(card.getLast().getDetail())
        .setRunUnixMillis(card.getLast().getTimeUnixMillis())
        .setMeasuredUnixMillis(card.getMeasured().getTimeUnixMillis())
        .setLink(card.getMeasured().getLink().toBuilder().clearHops())
        .setToDevice(level(card, DIRECTION_HOST_TO_DEVICE))
        .setToHost(level(card, DIRECTION_DEVICE_TO_HOST))
        .addAllFindings(card.getFindingsList())
        .build();
  }

  /** Zero where the series has none. */
  public static double baseline(CardState card, Series series) {
    return card.getSeriesList().stream()
        .filter(state -> state.getSeries().equals(series))
        .mapToDouble(SeriesState::getBaseline)
        .findFirst()
        .orElse(0);
  }

  private static busgauge.v1.Level level(CardState card, Direction direction) {
    Measurement pinned = Headline.of(card.getMeasured(), direction);
    return busgauge.v1.Level.newBuilder()
        .setSeries(pinned.getSeries())
        .setBytesPerSecond(pinned.getBytesPerSecond())
        .setBaselineBytesPerSecond(baseline(card, pinned.getSeries()))
        .build();
  }

  private static Health health(List<Finding> findings, boolean measured) {
    return findings.stream()
        .map(Overview::health)
        .max(naturalOrder())
        .orElse(measured ? HEALTH_OK : HEALTH_PENDING);
  }
}
