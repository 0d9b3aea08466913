package busgauge.collector.service;

import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.fleet.Topic;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** What is charted for a finding that is about no rate. */
public enum Symptom {
  ERRORS(
      "PCIe errors",
      "in each run",
      run ->
          run.getLink().getCorrectableErrors() + (double) run.getLink().getUncorrectableErrors()),
  NVLINKS(
      "NVLinks",
      "that are up",
      run -> run.getLink().hasNvlinksActive() ? run.getLink().getNvlinksActive() : Double.NaN),
  FAILURES(
      "Failed runs",
      "1 where a run failed or delivered wrong bytes",
      run ->
          run.getStatus() == RUN_STATUS_BUSY
              ? Double.NaN
              : run.getStatus() == RUN_STATUS_MEASURED ? 0 : 1);

  public final String heading;
  public final String unit;

  @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
  private final ToDoubleFunction<Run> value;

  Symptom(String heading, String unit, ToDoubleFunction<Run> value) {
    this.heading = heading;
    this.unit = unit;
    this.value = value;
  }

  public static Optional<Symptom> of(Finding finding) {
    if (finding.getCause() == CAUSE_LINK_ERRORS) {
      return Optional.of(ERRORS);
    }
    if (finding.getKind() == FINDING_KIND_FAILING || finding.getKind() == FINDING_KIND_CORRUPT) {
      return Optional.of(FAILURES);
    }
    return Optional.of(NVLINKS).filter(unused -> Topic.of(finding) == Topic.PEERS);
  }

  /** NaN where the run does not show it. */
  double in(Run run) {
    return value.applyAsDouble(run);
  }
}
