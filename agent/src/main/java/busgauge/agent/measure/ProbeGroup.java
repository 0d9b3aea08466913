package busgauge.agent.measure;

import busgauge.agent.idle.JobWatch;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.Probes;
import busgauge.v1.Card;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Probes that work together. Other work on any of their cards ends them all, since a job may want
 * every card.
 */
final class ProbeGroup implements AutoCloseable {
  private final Probes probes;
  private final UsageCheck usage;
  private final List<Probe> taken = new CopyOnWriteArrayList<>();
  private final List<JobWatch> watches = new ArrayList<>();

  ProbeGroup(Probes probes, UsageCheck usage) {
    this.probes = probes;
    this.usage = usage;
  }

  /** One probe for these cards. */
  Probe take(List<Card> cards) {
    Probe probe = probes.take(cards.stream().map(Card::getPci).toList());
    taken.add(probe);
    cards.forEach(
        card ->
            watches.add(new JobWatch(usage, card, probe.pid(), () -> taken.forEach(Probe::kill))));
    return probe;
  }

  Optional<String> otherWork() {
    return watches.stream().flatMap(watch -> watch.otherWork().stream()).findFirst();
  }

  @Override
  public void close() {
    watches.forEach(JobWatch::close);
    taken.forEach(Probe::close);
  }
}
