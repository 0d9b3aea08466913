package busgauge.agent.measure;

import static busgauge.v1.Method.METHOD_HOST_MEMCPY;
import static busgauge.v1.Outcome.OUTCOME_CORRUPT;
import static busgauge.v1.Outcome.OUTCOME_FAILED;
import static busgauge.v1.Outcome.OUTCOME_UNSUPPORTED;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static busgauge.v1.RunStatus.RUN_STATUS_STUCK;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.JobWatch;
import busgauge.agent.idle.ProcessorTimes;
import busgauge.agent.idle.SteadyJob;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.format.SeriesNames;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.probe.Facts;
import busgauge.probe.MeasureSeries;
import busgauge.probe.OpenCard;
import busgauge.v1.Card;
import busgauge.v1.Measurement;
import busgauge.v1.Outcome;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Takes one card through one run. Whatever befalls the probe becomes the run's status. */
record CardRun(
    Probes probes,
    Gate gate,
    UsageCheck usage,
    RoundObserver observer,
    Optional<BesideJobs> besideJobs) {
  /** {@code alone} says that it is the host's only card, which then measures its far node here. */
  void measure(Card card, Plan plan, boolean alone, Run.Builder run) {
    run.setCard(card);
    // The same probe answers the gate's questions and then opens the card.
    probes.prepareSpare(Probes.Purpose.IDLE_CARD);
    Optional<String> objection = gate.objection(card);
    if (objection.isEmpty()) {
      attempt(card, plan.series(card), alone ? plan.farNode(card) : List.of(), usage, run);
      return;
    }
    run.setStatus(RUN_STATUS_BUSY).setDetail(objection.get());
    if (Pcie.address(card.getPci()).isPresent()) {
      probes.lookAt(card).ifPresent(facts -> note(facts, run));
      besideJobs.ifPresent(beside -> measureBesideJob(beside, card, plan, run));
    }
  }

  /**
   * Leaves the run as it is, with the reason added, unless it gives figures or finds a wrong byte.
   */
  private void measureBesideJob(BesideJobs beside, Card card, Plan plan, Run.Builder run) {
    Consumer<String> declined =
        why -> run.setDetail(run.getDetail() + "; not measured beside it, since " + why);
    long sizeBytes = plan.largestSize(card);
    beside
        .admit(card, run.getLink(), sizeBytes, declined)
        .ifPresent(
            job -> {
              Run.Builder trial = run.clone().clearDetail();
              trial.getConditionsBuilder().setBesideJob(true);
              attempt(
                  card,
                  Profile.QUICK.series(List.of(sizeBytes)),
                  List.of(),
                  beside.watch(job),
                  trial);
              // A failure beside a job may be the job's doing, so it is not held against the card.
              Optional<String> spoilt =
                  trial.getStatus() == RUN_STATUS_MEASURED
                      ? SteadyJob.objection(probes.readTraffic(card.getPci()), trial.getLink())
                      : Optional.of(trial.getDetail());
              if (spoilt.isEmpty()
                  || trial.getStatus() == RUN_STATUS_CORRUPT
                  || trial.getStatus() == RUN_STATUS_STUCK) {
                run.clear().mergeFrom(trial.build()).getConditionsBuilder().setBesideJob(true);
              } else {
                declined.accept(spoilt.get());
              }
            });
  }

  private void attempt(
      Card card, List<Series> plan, List<Series> farNode, UsageCheck usage, Run.Builder run) {
    besideJobs.ifPresent(beside -> beside.opened(card));
    Optional<String> otherWork;
    try {
      otherWork = probe(card, plan, farNode, usage, run).or(() -> JobWatch.after(usage, card));
      conclude(run);
    } catch (ProbeException e) {
      run.setStatus(e.status()).setDetail(e.detail());
      // A job that took the card's memory is the likeliest reason for a failure.
      otherWork = e.status() == RUN_STATUS_FAILED ? JobWatch.after(usage, card) : Optional.empty();
    }
    otherWork.ifPresent(reason -> run.setStatus(RUN_STATUS_BUSY).setDetail(reason));
    reportCorruption(run);
  }

  /** Returns the other work that ended it early, if any did. */
  private Optional<String> probe(
      Card card, List<Series> plan, List<Series> farNode, UsageCheck usage, Run.Builder run) {
    boolean besideJob = run.getConditions().getBesideJob();
    try (Probe probe =
            probes.take(
                card.getPci(), besideJob ? Probes.Purpose.BESIDE_JOB : Probes.Purpose.IDLE_CARD);
        JobWatch watch = new JobWatch(usage, card, probe)) {
      try {
        ProcessorTimes before = ProcessorTimes.ofThisHost(probes);
        long pageableBytes =
            plan.stream()
                .filter(series -> series.getMethod() == METHOD_HOST_MEMCPY)
                .mapToLong(Series::getSizeBytes)
                .findFirst()
                .orElse(0);
        note(
            probe.open(
                OpenCard.newBuilder()
                    .setPci(card.getPci())
                    .setPageableBytes(pageableBytes)
                    .setBesideJob(besideJob),
                observer.tracer(card)),
            run);
        for (int i = 0; i < plan.size(); i++) {
          observer.measuring(card, plan.get(i), i, plan.size());
          run.addMeasurements(probe.measure(MeasureSeries.newBuilder().setSeries(plan.get(i))));
        }
        Facts facts = probe.readFacts();
        if (facts.getHasFarNode()) {
          farNode.forEach(
              series ->
                  run.addMeasurements(probe.measure(MeasureSeries.newBuilder().setSeries(series))));
        }
        note(facts, run);
        run.setConditions(
            facts.getConditions().toBuilder()
                .mergeFrom(ProcessorTimes.ofThisHost(probes).since(before)));
        observer.peaked(card, facts.getPeakBufferBytes());
      } catch (ProbeException e) {
        if (watch.otherWork().isEmpty() || e.status() == RUN_STATUS_STUCK) {
          throw e;
        }
      }
      return watch.otherWork();
    }
  }

  private static void note(Facts facts, Run.Builder run) {
    run.setCard(facts.getCard())
        .setMachine(facts.getMachine())
        .setLink(facts.getLink())
        .setMethodVersion(facts.getMethodVersion())
        .setConditions(facts.getConditions());
  }

  /**
   * A series that fails beside others that work is that series' result, unless the card is left
   * with no pinned figure in one direction.
   */
  private static void conclude(Run.Builder run) {
    Optional<Measurement> pinned =
        run.getMeasurementsList().stream()
            .filter(
                row ->
                    SeriesKeys.isPinned(row.getSeries())
                        && row.getOutcome() == OUTCOME_FAILED
                        && !Headline.of(run.build(), row.getSeries().getDirection())
                            .hasBytesPerSecond())
            .findFirst();
    if (pinned.isPresent()) {
      run.setStatus(RUN_STATUS_FAILED).setDetail(describe(pinned.get()));
    } else if (run.getMeasurementsList().stream().anyMatch(Measurement::getVerified)) {
      run.setStatus(RUN_STATUS_MEASURED);
    } else {
      Optional<String> failed = first(run, OUTCOME_FAILED);
      run.setStatus(failed.isPresent() ? RUN_STATUS_FAILED : RUN_STATUS_UNSUPPORTED)
          .setDetail(failed.or(() -> first(run, OUTCOME_UNSUPPORTED)).orElse(""));
    }
  }

  /** Nothing else that happened excuses a wrong byte. */
  static void reportCorruption(Run.Builder run) {
    first(run, OUTCOME_CORRUPT)
        .ifPresent(detail -> run.setStatus(RUN_STATUS_CORRUPT).setDetail(detail));
  }

  private static Optional<String> first(Run.Builder run, Outcome outcome) {
    return run.getMeasurementsList().stream()
        .filter(measurement -> measurement.getOutcome() == outcome)
        .findFirst()
        .map(CardRun::describe);
  }

  private static String describe(Measurement measurement) {
    return SeriesNames.name(measurement.getSeries()) + ": " + measurement.getNote();
  }
}
