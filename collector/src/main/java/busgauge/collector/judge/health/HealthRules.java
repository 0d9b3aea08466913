package busgauge.collector.judge.health;

import busgauge.collector.judge.findings.CardDraft;

/**
 * The findings that do not rest on a rate: failed runs, wrong bytes, and the link's state and
 * errors.
 */
public final class HealthRules {
  private HealthRules() {}

  public static void apply(CardDraft draft) {
    FailedRuns.apply(draft);
    WrongBytes.apply(draft);
    LinkErrors.apply(draft);
    DegradedLink.apply(draft);
  }

  /** For a busy run that has only the link's error totals. */
  public static void applyToBusy(CardDraft draft) {
    LinkErrors.apply(draft);
  }
}
