package busgauge.model;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;

import busgauge.v1.Run;

/** What a run shows of a card that has a job. The agent reads such a card without opening it. */
public final class BusyCardView {
  private BusyCardView() {}

  /** Whether the run found the card busy, and still has its host's facts or its link. */
  public static boolean hasFacts(Run run) {
    return run.getStatus() == RUN_STATUS_BUSY
        && (run.hasMachine() || run.getLink().hasGeneration() || run.getLink().hasNvlinksActive());
  }

  /**
   * The run, with the earlier one's link if the job was resting, so that its own could not be read.
   */
  public static Run withLinkOf(Run earlier, Run run) {
    Run.Builder facts = run.toBuilder().clearMeasurements();
    return (run.getLink().hasGeneration() || !earlier.getLink().hasGeneration()
            ? facts
            : facts.setLink(
                earlier.getLink().toBuilder()
                    .clearCorrectableErrors()
                    .clearUncorrectableErrors()
                    .mergeFrom(run.getLink().toBuilder().clearHops().build())))
        .build();
  }
}
