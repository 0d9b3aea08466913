package busgauge.collector.judge.health;

import busgauge.collector.judge.findings.CardDraft;

/**
 * The findings that do not rest on a rate: failed runs, wrong bytes, and the link's state and
 * errors.
 */
public final class HealthRules {
  private HealthRules() {}

  public static void apply(CardDraft review) {
    FailedRuns.apply(review);
    WrongBytes.apply(review);
    LinkErrors.apply(review);
    DegradedLink.apply(review);
  }

  /** For a busy run that has only the link's error totals. */
  public static void applyToBusy(CardDraft review) {
    LinkErrors.apply(review);
  }
}
