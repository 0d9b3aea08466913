package busgauge.collector.service;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.Health.HEALTH_OK;
import static busgauge.v1.Health.HEALTH_PENDING;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.fleet.PendingReason;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.likeness.FleetAdvice;
import busgauge.model.Headline;
import busgauge.state.CardState;
import busgauge.v1.CardStatus;
import busgauge.v1.Direction;
import busgauge.v1.Finding;
import busgauge.v1.FleetStatus;
import busgauge.v1.Health;
import busgauge.v1.HostStatus;
import busgauge.v1.Measurement;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The fleet as it stands, worst first. */
public record StatusService(Supplier<FleetSnapshot> snapshots, FleetAdvice advice, Clock clock) {
  /** Agents call in every minute. */
  private static final Duration REACHABLE = Duration.ofMinutes(3);

  /**
   * The fleet after the latest commit. Take it once for each answer, so that the answer agrees with
   * itself.
   */
  public FleetSnapshot snapshot() {
    return snapshots.get();
  }

  /** Refuses a name that fits no host. None means every host. */
  public FleetStatus of(List<String> hosts) {
    return of(snapshot(), hosts);
  }

  public FleetStatus of(FleetSnapshot fleet, List<String> hosts) {
    return describe(fleet, new HostNames(hosts, fleet).required());
  }

  FleetStatus describe(FleetSnapshot fleet, List<HostSnapshot> named) {
    // On a large fleet most of this is waiting for memory, which processors can do side by side.
    List<HostStatus> hosts = named.parallelStream().map(host -> status(fleet, host)).toList();
    Set<SubjectKey> blamed =
        hosts.stream().flatMap(Findings::of).map(SubjectKey::culprit).collect(toSet());
    Set<String> names = hosts.stream().map(HostStatus::getHost).collect(toSet());
    return FleetStatus.newBuilder()
        .addAllHosts(hosts.stream().sorted(comparing(HostStatus::getHealth).reversed()).toList())
        .addAllFleetFindings(
            fleet.fleetFindings().stream()
                .filter(
                    finding ->
                        (!finding.getCulprit().isEmpty()
                                && blamed.contains(SubjectKey.culprit(finding)))
                            || !Collections.disjoint(names, finding.getPooledHostsList()))
                .toList())
        .build();
  }

  public HostStatus status(FleetSnapshot fleet, HostSnapshot host) {
    HostStatus.Builder status =
        HostStatus.newBuilder()
            .setHost(host.name())
            .addAllFindings(host.findings())
            .putAllLabels(new TreeMap<>(host.labels()));
    fleet.absence(host.name(), clock.millis()).ifPresent(status::setAbsence);
    host.cards().forEach(card -> status.addCards(status(fleet, card)));
    host.agent()
        .ifPresent(
            agent ->
                status
                    .setLastContactUnixMillis(agent.getLastContactUnixMillis())
                    .setReachable(
                        agent.getHeartbeat().getEverySeconds() > 0
                            && agent.getHeartbeat().getOffForSeconds() == 0
                            && clock.millis() - agent.getLastContactUnixMillis()
                                < REACHABLE.toMillis()));
    Health own =
        Severity.worst(host.findings(), status.getCardsCount() > 0 ? HEALTH_OK : HEALTH_PENDING);
    return status
        .setHealth(
            status.getCardsList().stream().map(CardStatus::getHealth).reduce(own, Comparators::max))
        .build();
  }

  public CardStatus status(FleetSnapshot fleet, CardState card) {
    List<Finding> shared = SharedFindings.of(fleet, card);
    Optional<String> blind = PendingReason.pendingReason(card, clock.millis());
    return CardStatus.newBuilder()
        .setPendingReason(blind.orElse(""))
        .setCard(Cards.facts(card).getCard())
        .setHealth(
            Severity.worst(
                ImmutableList.copyOf(Iterables.concat(card.getFindingsList(), shared)),
                blind.isEmpty() ? HEALTH_OK : HEALTH_PENDING))
        .addAllSharedFindings(shared)
        .addAllAdvice(advice.of(fleet, card))
        .setStatus(card.getLast().getStatus())
        .setDetail(card.getLast().getDetail())
        .setRunUnixMillis(card.getLast().getTimeUnixMillis())
        .setMeasuredUnixMillis(card.getMeasured().getTimeUnixMillis())
        .setWatched(PendingReason.watched(card, clock.millis()))
        .setBesideJob(card.getMeasured().getConditions().getBesideJob())
        .setLink(Cards.observed(card).getLink().toBuilder().clearHops())
        .setToDevice(level(card, DIRECTION_HOST_TO_DEVICE))
        .setToHost(level(card, DIRECTION_DEVICE_TO_HOST))
        .addAllFindings(card.getFindingsList())
        .addAllAccepted(Cards.accepted(card))
        .build();
  }

  private static busgauge.v1.Level level(CardState card, Direction direction) {
    Measurement pinned = Headline.of(card.getMeasured(), direction);
    return busgauge.v1.Level.newBuilder()
        .setSeries(pinned.getSeries())
        .setBytesPerSecond(pinned.getBytesPerSecond())
        .setBaselineBytesPerSecond(Cards.baseline(card, pinned.getSeries()))
        .build();
  }
}
