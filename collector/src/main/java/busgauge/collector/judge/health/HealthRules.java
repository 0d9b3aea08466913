package busgauge.collector.judge.health;

import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.judge.findings.Review;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.function.DoublePredicate;

/**
 * The findings that do not rest on a rate: failed runs, wrong bytes, and the link's state and
 * errors.
 */
public final class HealthRules {
  private HealthRules() {}

  public static void apply(Review review) {
    FailedRuns.apply(review);
    WrongBytes.apply(review);
    LinkErrors.apply(review);
    DegradedLink.apply(review);
  }

  /** A run that found the card busy has only the link's error totals. */
  public static void applyToBusy(Review review) {
    LinkErrors.apply(review);
  }

  /** The latest samples, newest first, as far back as they all pass the test. */
  static List<Sample> streak(SeriesHistory series, DoublePredicate test) {
    List<Sample> newestFirst = Lists.reverse(series.recent());
    int length = 0;
    while (length < newestFirst.size() && test.test(newestFirst.get(length).value())) {
      length++;
    }
    return newestFirst.subList(0, length);
  }
}
