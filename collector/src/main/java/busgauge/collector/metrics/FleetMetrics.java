package busgauge.collector.metrics;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.exposition.LabelSet;
import busgauge.exposition.Metric;
import busgauge.exposition.Samples;
import busgauge.state.HostState;
import java.util.function.Supplier;

/** Makes each scrape afresh from the committed state, so that a series ends with its subject. */
public final class FleetMetrics {
  private final Supplier<FleetSnapshot> snapshots;

  public FleetMetrics(Supplier<FleetSnapshot> snapshots) {
    this.snapshots = snapshots;
  }

  /** Fleet-wide findings belong to the first shard. */
  public Samples collect(Shard shard) {
    Samples samples = new Samples();
    FleetSnapshot fleet = snapshots.get();
    for (HostSnapshot host : fleet.hosts()) {
      if (shard.has(host.name())) {
        host.cards().forEach(card -> CardMetrics.add(card, samples));
        host.agent().ifPresent(agent -> add(agent, samples));
      }
    }
    fleet.fleetFindings().stream()
        .filter(finding -> shard.index() == 0)
        .forEach(
            finding -> {
              samples.add(
                  Metric.FLEET_FINDING_HOSTS, CardMetrics.blame(finding), finding.getHosts());
              if (finding.getPooledHostsCount() > 0) {
                CardMetrics.add(finding, "", samples);
              }
            });
    return samples;
  }

  private static void add(HostState host, Samples samples) {
    LabelSet labels = LabelSet.of("host", host.getHost());
    samples.add(
        Metric.HOST_LAST_CONTACT_TIMESTAMP_SECONDS, labels, host.getLastContactUnixMillis() / 1e3);
    samples.add(Metric.AGENT_INFO, labels.and("version", host.getHeartbeat().getAgentVersion()), 1);
    samples.add(Metric.AGENT_SPOOLED_RUNS, labels, (double) host.getHeartbeat().getSpooledRuns());
    samples.add(
        Metric.AGENT_DROPPED_RUNS_TOTAL, labels, (double) host.getHeartbeat().getDroppedRuns());
    host.getFindingsList().forEach(finding -> CardMetrics.add(finding, "", samples));
    samples.add(Metric.AGENT_CLOCK_OFFSET_SECONDS, labels, host.getClockOffsetMillis() / 1e3);
  }
}
