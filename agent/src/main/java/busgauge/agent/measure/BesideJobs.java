package busgauge.agent.measure;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.SteadyJob;
import busgauge.agent.idle.Usage;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.Probes;
import busgauge.format.Units;
import busgauge.probe.CardUse;
import busgauge.v1.Card;
import busgauge.v1.Link;
import com.google.common.collect.Comparators;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Decides when a card that has a job is measured all the same, under {@code --beside-jobs}. For one
 * thread.
 */
public final class BesideJobs {
  /** NVIDIA's context, with room to spare. The buffers come on top. */
  private static final long CONTEXT_BYTES = 768 * Units.MIB;

  private static final int BUFFERS = 3;
  private static final Duration LONGEST_STEADY = Duration.ofMinutes(10);

  private record Sighting(SteadyJob job, Instant since) {}

  private final Probes probes;
  private final Gate site;
  private final UnaryOperator<UsageCheck> guard;
  private final Duration after;
  private final Clock clock;
  private final Instant started;
  private final Map<String, Instant> lastTried = new HashMap<>();
  private final Map<String, Sighting> jobs = new HashMap<>();

  /**
   * {@code site} has the windows and the gate command. {@code guard} makes a check give way to
   * {@code yield}. {@code after} is how long a card must have had no figure.
   */
  public BesideJobs(
      Probes probes, Gate site, UnaryOperator<UsageCheck> guard, Duration after, Clock clock) {
    this.probes = probes;
    this.site = site;
    this.guard = guard;
    this.after = after;
    this.clock = clock;
    started = clock.instant();
  }

  /** Notes that a probe has opened the card, for whatever reason. */
  void opened(Card card) {
    lastTried.put(card.getPci(), clock.instant());
  }

  /**
   * The job that a probe may join now. Otherwise {@code declined} gets the reason, unless no run is
   * due.
   */
  Optional<SteadyJob> admit(Card card, Link link, long sizeBytes, Consumer<String> declined) {
    SteadyJob job = new SteadyJob(readUse(card), CONTEXT_BYTES + BUFFERS * sizeBytes);
    Instant now = clock.instant();
    Sighting seen =
        jobs.merge(
            card.getPci(),
            new Sighting(job, now),
            (earlier, later) -> earlier.job().sameAs(job.before()) ? earlier : later);
    if (now.isBefore(lastTried.getOrDefault(card.getPci(), started).plus(after))) {
      return Optional.empty();
    }
    boolean steady = !now.isBefore(seen.since().plus(Comparators.min(after, LONGEST_STEADY)));
    Optional<String> objection =
        job.objection()
            .or(
                () ->
                    steady
                        ? Optional.empty()
                        : Optional.of("the job's memory has not been steady for long"))
            .or(() -> SteadyJob.objection(probes.readTraffic(card.getPci()), link))
            .or(() -> site.objection(card))
            .or(() -> lastLook(job, card));
    objection.ifPresent(declined);
    return objection.isEmpty() ? Optional.of(job) : Optional.empty();
  }

  /**
   * The probe that is to open the card starts first and takes this look, so no time passes between
   * the two.
   */
  private Optional<String> lastLook(SteadyJob job, Card card) {
    probes.prepareSpare(Probes.Purpose.BESIDE_JOB);
    return Gate.unused(watch(job), false, false).objection(card);
  }

  /**
   * A check for which the card is busy only once its job has changed, or {@code yield} has been
   * run.
   */
  UsageCheck watch(SteadyJob job) {
    return guard.apply(
        (card, moment, probePid) ->
            (moment == Usage.Moment.BEFORE
                    ? Optional.of(readUse(card))
                        .filter(now -> !job.sameAs(now))
                        .map(now -> "the job has just changed")
                    : probes.reportedUse(card.getPci()).flatMap(job::change))
                .map(Usage::busy)
                .orElse(Usage.IDLE));
  }

  /** Where NVML does not answer, the use is empty, and no probe joins such a job. */
  private CardUse readUse(Card card) {
    return probes.readUse(card.getPci()).orElse(CardUse.getDefaultInstance());
  }
}
