package busgauge.collector.metrics;

import busgauge.advice.AdviceText;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.likeness.FleetAdvice;
import busgauge.exposition.LabelSet;
import busgauge.exposition.Metric;
import busgauge.exposition.RunMetrics;
import busgauge.exposition.Samples;
import busgauge.format.Units;
import busgauge.state.HostState;
import java.time.Clock;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Makes each scrape afresh from the committed state, so that a series ends with its subject.
 *
 * @param externalUrl where people reach the collector's pages
 */
public record FleetMetrics(FleetAdvice advice, Clock clock, Supplier<String> externalUrl) {
  /** Fleet-wide findings and the names of sizes belong to the first shard. */
  public Samples collect(FleetSnapshot fleet, Shard shard) {
    Samples samples = new Samples();
    long now = clock.millis();

    samples.add(Metric.COLLECTOR_PAGES_INFO, LabelSet.of("url", externalUrl.get()), 1);
    for (HostSnapshot host : fleet.hosts()) {
      if (shard.has(host.name())) {
        Map<String, String> site = host.labels();
        LabelSet labels = LabelSet.of("host", host.name()).andSite(site);
        host.cards().forEach(card -> CardMetrics.add(card, site, samples));
        host.cards()
            .forEach(
                card ->
                    advice.of(fleet, card).stream()
                        .map(AdviceText::topic)
                        .distinct()
                        .forEach(
                            topic ->
                                samples.add(
                                    Metric.ADVICE,
                                    RunMetrics.slot(card.getLast(), site).and("topic", topic),
                                    1)));
        host.agent().ifPresent(agent -> add(agent, labels, samples));
        fleet
            .absence(host.name(), now)
            .ifPresent(
                absence ->
                    samples.add(
                        Metric.HOST_ABSENT_UNTIL_TIMESTAMP_SECONDS,
                        labels.and("reason", absence.hasPause() ? "paused" : "off"),
                        absence.getUntilUnixMillis() / 1e3));
        host.allFindings()
            .filter(finding -> fleet.alerts(finding, now))
            .forEach(
                finding ->
                    FindingMetrics.addOwn(
                        finding,
                        Cards.facts(fleet.card(host.name(), finding.getPci())).getCard().getName(),
                        site,
                        samples));
      }
    }
    if (shard.index() == 0) {
      addSizes(fleet, samples);
    }
    fleet.fleetFindings().stream()
        .filter(finding -> shard.index() == 0 && fleet.alerts(finding, now))
        .forEach(finding -> FindingMetrics.addFleetWide(finding, samples));
    return samples;
  }

  private static void addSizes(FleetSnapshot fleet, Samples samples) {
    Set<Long> sizes = new TreeSet<>();
    for (HostSnapshot host : fleet.hosts()) {
      host.cards()
          .forEach(
              card ->
                  card.getLevelsList()
                      .forEach(level -> sizes.add(level.getSeries().getSizeBytes())));
    }
    // A count, such as that of NVLinks, is a series with no size.
    sizes.remove(0L);
    sizes.forEach(
        size ->
            samples.add(
                Metric.SIZE_INFO,
                LabelSet.of("size_bytes", size.toString(), "size", Units.size(size)),
                1));
  }

  private static void add(HostState host, LabelSet labels, Samples samples) {
    samples.add(
        Metric.HOST_LAST_CONTACT_TIMESTAMP_SECONDS, labels, host.getLastContactUnixMillis() / 1e3);
    samples.add(Metric.AGENT_INFO, labels.and("version", host.getHeartbeat().getAgentVersion()), 1);
    samples.add(Metric.AGENT_SPOOLED_RUNS, labels, (double) host.getHeartbeat().getSpooledRuns());
    samples.add(
        Metric.AGENT_DROPPED_RUNS_TOTAL, labels, (double) host.getHeartbeat().getDroppedRuns());
    samples.add(Metric.AGENT_CLOCK_OFFSET_SECONDS, labels, host.getClockOffsetMillis() / 1e3);
  }
}
