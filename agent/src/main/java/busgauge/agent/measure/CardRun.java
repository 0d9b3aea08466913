package busgauge.agent.measure;

import static busgauge.v1.Outcome.OUTCOME_CORRUPT;
import static busgauge.v1.Outcome.OUTCOME_FAILED;
import static busgauge.v1.Outcome.OUTCOME_UNSUPPORTED;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.JobWatch;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.format.SeriesNames;
import busgauge.probe.Facts;
import busgauge.probe.MeasureSeries;
import busgauge.v1.Card;
import busgauge.v1.Measurement;
import busgauge.v1.Outcome;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.List;
import java.util.Optional;

/** Takes one card through one run. Whatever befalls the probe becomes the run's status. */
record CardRun(Probes probes, Gate gate, UsageCheck usage, RoundObserver observer) {
  void measure(Card card, List<Series> plan, Run.Builder run) {
    run.setCard(card);
    Optional<String> objection = gate.objection(card);
    if (objection.isPresent()) {
      run.setStatus(RUN_STATUS_BUSY).setDetail(objection.get());
      return;
    }
    Optional<String> otherWork;
    try {
      otherWork = probe(card, plan, run).or(() -> JobWatch.after(usage, card));
      conclude(run);
    } catch (ProbeException e) {
      run.setStatus(e.status()).setDetail(e.detail());
      // A job that took the card's memory is the likeliest reason for a failure.
      otherWork = e.status() == RUN_STATUS_FAILED ? JobWatch.after(usage, card) : Optional.empty();
    }
    otherWork.ifPresent(reason -> run.setStatus(RUN_STATUS_BUSY).setDetail(reason));
    reportCorruption(run);
  }

  /** Stops at the first sign of other work, and returns it. */
  private Optional<String> probe(Card card, List<Series> plan, Run.Builder run) {
    try (Probe probe = probes.take(card.getPci())) {
      note(probe.open(card.getPci(), observer.tracer(card)), run);
      try (JobWatch watch = new JobWatch(usage, card, probe.pid())) {
        for (int i = 0; i < plan.size() && watch.otherWork().isEmpty(); i++) {
          observer.measuring(card, plan.get(i), i, plan.size());
          run.addMeasurements(probe.measure(MeasureSeries.newBuilder().setSeries(plan.get(i))));
        }
        if (watch.otherWork().isEmpty()) {
          Facts facts = probe.readFacts();
          note(facts, run);
          observer.peaked(card, facts.getPeakBufferBytes());
        }
        return watch.otherWork();
      }
    }
  }

  private static void note(Facts facts, Run.Builder run) {
    run.setCard(facts.getCard())
        .setMachine(facts.getMachine())
        .setLink(facts.getLink())
        .setMethodVersion(facts.getMethodVersion());
  }

  /** A series that fails beside others that work is that series' result, not the run's. */
  private static void conclude(Run.Builder run) {
    if (run.getMeasurementsList().stream().anyMatch(Measurement::getVerified)) {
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
        .map(
            measurement ->
                SeriesNames.name(measurement.getSeries()) + ": " + measurement.getNote());
  }
}
