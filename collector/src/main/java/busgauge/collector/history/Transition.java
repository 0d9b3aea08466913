package busgauge.collector.history;

import busgauge.state.Change;
import busgauge.state.Period;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;

/**
 * Some facts changed between two periods that both have figures of a series. Changes with no usable
 * figure between them cannot be told apart, so they are one transition.
 *
 * @param changes the net ones, without a link that became faster
 */
public record Transition(List<Change> changes, Period from, Period to, SeriesHistory series) {

  /** Oldest first. */
  public static List<Transition> of(CardHistory card, SeriesId id) {
    Periods periods = card.periods();
    if (periods.changedMillis() == 0) {
      return List.of();
    }
    SeriesHistory series = card.series(id);
    List<Transition> transitions = new ArrayList<>();
    List<Change> changes = List.of();
    Period from = null;
    for (Period to : periods.all()) {
      changes = Changes.then(changes, to.getChangesList());
      boolean latest = periods.isLatest(to);
      if (!has(series, to, false)
          || (!latest
              && id.isRate()
              && periods.degraded(to)
              && from != null
              && !periods.degraded(from)
              && !periods.degraded(periods.latest()))) {
        continue;
      }
      if (from != null) {
        if (!latest
            && !has(series, to, true)
            && Effect.between(series, from, to).lossOfBest() > Block.NEAR) {
          continue;
        }
        List<Change> suspects = changes.stream().filter(Changes::canHarm).toList();
        if (!suspects.isEmpty() && (!id.isRate() || periods.sameScale(from, to))) {
          transitions.add(new Transition(suspects, from, to, series));
        }
      }
      from = to;
      changes = List.of();
    }
    return transitions;
  }

  private static boolean has(SeriesHistory series, Period period, boolean quiet) {
    LongPredicate inside =
        millis -> millis >= period.getFirstUnixMillis() && millis <= period.getLastUnixMillis();
    for (Block block : series.blocks()) {
      if (inside.test(block.firstMillis()) && (quiet ? block.quietRuns() : block.runs()) > 0) {
        return true;
      }
    }
    return series.between(period.getFirstUnixMillis(), period.getLastUnixMillis()).stream()
        .anyMatch(sample -> !(quiet && sample.loaded()));
  }

  public Effect effect() {
    return Effect.between(series, from, to);
  }

  public long millis() {
    return to.getFirstUnixMillis();
  }

  /** Whether it goes back to a value that the slot had before. */
  public boolean isRollback(Periods periods) {
    return periods.all().stream()
        .filter(earlier -> earlier.getFirstUnixMillis() < from.getFirstUnixMillis())
        .anyMatch(
            earlier ->
                changes.stream()
                    .anyMatch(
                        change ->
                            Changes.fact(change).of(earlier.getFacts()).equals(change.getTo())));
  }
}
