package busgauge.agent.measure;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.JobWatch;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandFailure;
import busgauge.probe.MeasureSeries;
import busgauge.v1.Card;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.logging.Logger;
import java.util.stream.IntStream;

/** Has every card transfer at once, which shows an uplink that they share. */
record AllCards(Probes probes, Gate gate, UsageCheck usage, RoundObserver observer, Clock clock) {
  /** Time for each probe to get the request and fill its buffer. */
  private static final Duration LEAD = Duration.ofMillis(300);

  private static final Logger LOG = Logger.getLogger(AllCards.class.getName());

  /** Adds to the runs only if every card took part, since fewer would each get a larger share. */
  void measure(Plan plan, List<Run.Builder> runs) {
    probes.prepareSpare();
    if (!runs.stream()
        .allMatch(
            run ->
                run.getStatus() == RUN_STATUS_MEASURED
                    && gate.objection(run.getCard()).isEmpty())) {
      return;
    }
    List<Probe> open = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(runs.size());
    List<JobWatch> watches = new ArrayList<>();
    List<List<Measurement>> results = new ArrayList<>();
    try {
      for (Run.Builder run : runs) {
        open.add(probes.take(run.getCard().getPci()));
        watches.add(new JobWatch(usage, run.getCard(), open.get(open.size() - 1)));
      }
      List<Card> cards = runs.stream().map(Run.Builder::getCard).toList();
      each(
          threads,
          cards.size(),
          i -> open.get(i).open(cards.get(i).getPci(), observer.tracer(cards.get(i))));
      for (int step = 0; step < plan.together(cards.get(0)).size(); step++) {
        int index = step;
        IntFunction<MeasureSeries.Builder> request =
            i -> MeasureSeries.newBuilder().setSeries(plan.together(cards.get(i)).get(index));
        each(threads, cards.size(), i -> open.get(i).measure(request.apply(i)));
        long start = clock.instant().plus(LEAD).toEpochMilli();
        results.add(
            each(
                threads,
                cards.size(),
                i -> open.get(i).measure(request.apply(i).setStartUnixMillis(start))));
      }
    } catch (ProbeException | CompletionException e) {
      LOG.warning("could not measure all cards at once: " + CommandFailure.reason(e));
    } finally {
      threads.shutdown();
      watches.forEach(JobWatch::close);
      open.forEach(Probe::close);
    }
    if (watches.stream().allMatch(watch -> watch.otherWork().isEmpty())
        && runs.stream().allMatch(run -> JobWatch.after(usage, run.getCard()).isEmpty())) {
      for (int i = 0; i < runs.size(); i++) {
        for (List<Measurement> result : results) {
          runs.get(i).addMeasurements(result.get(i));
        }
        CardRun.reportCorruption(runs.get(i));
      }
    }
  }

  /** Does the work for every card at once, and waits for all of them even if one fails. */
  @CanIgnoreReturnValue
  private static <T> List<T> each(Executor threads, int cards, IntFunction<T> work) {
    List<CompletableFuture<T>> futures =
        IntStream.range(0, cards)
            .mapToObj(i -> CompletableFuture.supplyAsync(() -> work.apply(i), threads))
            .toList();
    CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)).join();
    return futures.stream().map(CompletableFuture::join).toList();
  }
}
