package busgauge.collector.fleet;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Quantiles;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.v1.Run;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Says why a card with no finding may not be called "ok": nothing recent shows that it is well. */
public final class PendingReason {
  private static final Duration AT_LEAST = Duration.ofDays(1);
  private static final int INTERVALS = 3;

  private PendingReason() {}

  /**
   * Empty for a card that has had a usable figure within a day, or three of its usual intervals.
   */
  public static Optional<String> pendingReason(CardState card, long nowMillis) {
    String why =
        watched(card, nowMillis)
            ? "a job is using it, and its link and errors are watched"
            : why(card);
    if (!card.hasMeasured()) {
      return Optional.of("it has not been measured yet; " + why);
    }
    long millis = nowMillis - card.getUsableUnixMillis();
    return isLong(card, millis)
        ? Optional.of(
            "it has had no usable figure for "
                + Units.duration(Duration.ofMillis(millis).truncatedTo(ChronoUnit.HOURS))
                + "; "
                + why)
        : Stream.of(card.getDoubt(), card.getStandardDoubt())
            .filter(doubt -> !doubt.isEmpty())
            .findFirst();
  }

  /** Whether a job has the card now, and its link was read under a job lately. */
  public static boolean watched(CardState card, long nowMillis) {
    return card.hasWatched() && !isLong(card, nowMillis - watchedMillis(card));
  }

  /**
   * When the link was last read under a job. It is zero for a card whose latest figures were slow,
   * since watching cannot clear it.
   */
  public static long watchedMillis(CardState card) {
    return card.getUnusableReason().isEmpty() ? card.getWatchedUnixMillis() : 0;
  }

  private static boolean isLong(CardState card, long millis) {
    return millis > AT_LEAST.toMillis() && millis > INTERVALS * usualIntervalMillis(card);
  }

  /** Why there has been no usable figure since the last one. */
  public static String why(CardStateOrBuilder card) {
    Run last = card.getLast();
    if (!card.getUnusableReason().isEmpty()) {
      return card.getUnusableReason();
    }
    return last.getStatus() == RUN_STATUS_MEASURED
        ? "no run has come since"
        : "its latest run is "
            + Vocabulary.STATUS.word(last.getStatus())
            + FindingText.detail(last);
  }

  /** Runs that were asked for come sooner than the schedule's, so it is the upper quartile. */
  private static double usualIntervalMillis(CardState card) {
    List<Long> gaps =
        IntStream.range(1, card.getRunUnixMillisCount())
            .mapToObj(i -> card.getRunUnixMillis(i) - card.getRunUnixMillis(i - 1))
            .toList();
    return gaps.isEmpty() ? 0 : Quantiles.percentile(gaps, 75);
  }
}
