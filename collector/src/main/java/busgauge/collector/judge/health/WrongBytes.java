package busgauge.collector.judge.health;

import static busgauge.state.Signal.SIGNAL_INTACT;
import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;

import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.findings.Review;
import busgauge.format.FindingText;
import busgauge.v1.Run;
import java.util.List;

/** Opens {@code corrupt} on the first wrong byte. */
final class WrongBytes {
  /** A bad riser corrupts now and then, so a few clean runs prove little. */
  private static final int CLEAN_RUNS = 24;

  private WrongBytes() {}

  static void apply(Review review) {
    Run last = review.card.getLast();
    if (last.getStatus() == RUN_STATUS_CORRUPT) {
      long millis = last.getTimeUnixMillis();
      review.raise(
          OpenFindings.draft(
              FINDING_KIND_CORRUPT,
              LinkErrors.any(last.getLink()) ? CAUSE_LINK_ERRORS : CAUSE_UNKNOWN,
              millis,
              "A transfer delivered wrong bytes" + FindingText.detail(last) + "."),
          List.of(
              SeriesId.of(SIGNAL_INTACT)
                  .fall()
                  .setOnsetUnixMillis(millis)
                  .setConfirmedUnixMillis(millis)
                  .build()));
    } else if (review.fault(FINDING_KIND_CORRUPT).isPresent()
        && review.evidence().history.series(SIGNAL_INTACT).streak(intact -> intact > 0).size()
            >= CLEAN_RUNS) {
      review.recovered(FINDING_KIND_CORRUPT, CLEAN_RUNS + " runs in a row were clean");
    }
  }
}
