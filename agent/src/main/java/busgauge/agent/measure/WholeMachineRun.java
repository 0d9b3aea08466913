package busgauge.agent.measure;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_FAR_NODE;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.JobWatch;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandFailure;
import busgauge.model.Headline;
import busgauge.model.SeriesKeys;
import busgauge.model.WholeMachine;
import busgauge.probe.Facts;
import busgauge.probe.MeasureSeries;
import busgauge.v1.Card;
import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Method;
import busgauge.v1.Run;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntFunction;
import java.util.logging.Logger;
import java.util.stream.IntStream;

/** Measures a host's cards all at once, each to far memory, and each to the others. */
record WholeMachineRun(
    Probes probes, Gate gate, UsageCheck usage, RoundObserver observer, Clock clock) {
  /** Time for each probe to get the request and fill its buffer. */
  private static final Duration LEAD = Duration.ofMillis(300);

  private static final Logger LOG = Logger.getLogger(WholeMachineRun.class.getName());

  /** Adds to the runs only if every card is idle, since fewer would each get a larger share. */
  void measure(Plan plan, List<Run.Builder> runs) {
    probes.prepareSpare(Probes.Purpose.IDLE_CARD);
    if (runs.stream()
        .anyMatch(
            run ->
                run.getStatus() != RUN_STATUS_MEASURED
                    || run.getConditions().getBesideJob()
                    || gate.objection(run.getCard()).isPresent())) {
      return;
    }
    List<Card> cards = runs.stream().map(Run.Builder::getCard).toList();
    List<Part> parts =
        new ArrayList<>(List.of((group, figures) -> together(plan, cards, group, figures)));
    cards.stream().collect(groupingBy(Card::getPlatform, TreeMap::new, toList())).values().stream()
        .filter(peers -> peers.size() > 1)
        .forEach(peers -> parts.add((group, figures) -> toEachOther(plan, peers, group, figures)));
    observer.wholeMachineBegins();
    boolean complete = true;
    for (Part part : parts) {
      ListMultimap<String, Measurement> figures = ArrayListMultimap.create();
      ProbeGroup group = new ProbeGroup(probes, usage);
      try (group) {
        part.measure(group, figures);
      } catch (ProbeException | CompletionException e) {
        complete = false;
        LOG.warning(
            "could not measure the whole machine: "
                + group.otherWork().orElse(CommandFailure.reason(e)));
      }
      if (group.otherWork().isPresent()
          || cards.stream().anyMatch(card -> JobWatch.after(usage, card).isPresent())) {
        return;
      }
      runs.forEach(
          run ->
              CardRun.reportCorruption(
                  run.addAllMeasurements(figures.get(run.getCard().getPci()))));
    }
    if (complete) {
      observer.wholeMachineDone();
    }
  }

  /** Work that has probes of its own, and puts its figures under each card's address. */
  private interface Part {
    void measure(ProbeGroup group, ListMultimap<String, Measurement> figures);
  }

  private void together(
      Plan plan, List<Card> cards, ProbeGroup group, ListMultimap<String, Measurement> figures) {
    List<Probe> open = cards.stream().map(card -> group.take(List.of(card))).toList();
    List<Facts> facts =
        atOnce(
            cards.size(),
            i -> open.get(i).open(cards.get(i).getPci(), observer.tracer(cards.get(i))));
    for (Direction direction : Headline.DIRECTIONS) {
      IntFunction<MeasureSeries.Builder> request =
          i -> request(METHOD_ALL_CARDS, direction, plan.largestSize(cards.get(i)));
      atOnce(cards.size(), i -> open.get(i).measure(request.apply(i)));
      long start = clock.instant().plus(LEAD).toEpochMilli();
      List<Measurement> results =
          atOnce(
              cards.size(), i -> open.get(i).measure(request.apply(i).setStartUnixMillis(start)));
      for (int i = 0; i < cards.size(); i++) {
        figures.put(cards.get(i).getPci(), results.get(i));
        if (facts.get(i).getHasFarNode()) {
          figures.put(
              cards.get(i).getPci(),
              open.get(i)
                  .measure(request(METHOD_FAR_NODE, direction, plan.largestSize(cards.get(i)))));
        }
      }
    }
  }

  private static MeasureSeries.Builder request(Method method, Direction direction, long sizeBytes) {
    return MeasureSeries.newBuilder()
        .setSeries(SeriesKeys.of(method, MEMORY_FLAG_ALLOC_HOST_PTR, direction, sizeBytes));
  }

  private void toEachOther(
      Plan plan, List<Card> cards, ProbeGroup group, ListMultimap<String, Measurement> figures) {
    Probe probe = group.take(cards);
    long sizeBytes = cards.stream().mapToLong(plan::largestSize).min().orElseThrow();
    probe.openPeers(cards.stream().map(Card::getPci).toList(), sizeBytes);
    int peers = Math.min(cards.size() - 1, WholeMachine.MOST_PEERS);
    for (int from = 0; from < cards.size(); from++) {
      for (int step = 1; step <= peers; step++) {
        int to = (from + step) % cards.size();
        observer.measuring(
            cards.get(from),
            SeriesKeys.peerCopy(cards.get(to).getPci(), sizeBytes, false),
            step - 1,
            peers);
        figures.put(cards.get(from).getPci(), probe.copyToPeer(from, to, false));
        if (from < to) {
          figures.put(cards.get(from).getPci(), probe.copyToPeer(from, to, true));
        }
      }
    }
  }

  /** Does the work for every card at once, and waits for all of them even if one fails. */
  @CanIgnoreReturnValue
  private static <T> List<T> atOnce(int cards, IntFunction<T> work) {
    List<CompletableFuture<T>> futures =
        IntStream.range(0, cards)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () -> work.apply(i), task -> new Thread(task, "card").start()))
            .toList();
    CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)).join();
    return futures.stream().map(CompletableFuture::join).toList();
  }
}
