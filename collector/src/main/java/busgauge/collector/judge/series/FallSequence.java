package busgauge.collector.judge.series;

import static busgauge.state.Shape.SHAPE_FLICKER;
import static busgauge.state.Shape.SHAPE_STEP;
import static busgauge.state.Signal.SIGNAL_SUCCESS;

import busgauge.collector.history.Block;
import busgauge.collector.history.Circumstance;
import busgauge.collector.history.Periods;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.model.Bound;
import busgauge.state.Fall;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The open falls of one series, each from the level that the one before it left. A fall begins on
 * the verdict "fallen", ends on "well", and stays as it is in between. The next one is looked for
 * by the same rules as the first, from the lower level.
 *
 * @param falls oldest first
 * @param lowRuns how many of the latest runs are low, though they make no further fall yet
 */
public record FallSequence(List<Fall> falls, int lowRuns) {
  /**
   * Healthy cards of one model differ, so a new one gets this many times the allowance, unless it
   * came with a fault.
   */
  private static final double OF_ANOTHER_CARD = 1.5;

  private static final int MOST_PASSES = 4;

  /**
   * Brings the falls up to date with the series. Doing so twice gives what once does.
   *
   * @param throttle why the card's clocks were held down in its latest run
   * @param cameFaulty whether the card had a fault in the slot that it came from
   */
  public static FallSequence follow(
      CardCase card, SeriesCase series, List<Fall> open, String throttle, boolean cameFaulty) {
    if (series.history.recent().isEmpty()
        || (open.isEmpty()
            && !card.hadOtherCards
            && SeriesRules.plainlyWell(series, topLevel(series)))) {
      return new FallSequence(open, 0);
    }
    // One run can end a fall and confirm another, and a lower level can show a further one.
    FallSequence stairs = new FallSequence(open, 0);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
      List<Fall> before = stairs.falls();
      stairs = followOnce(card, series, before, throttle, cameFaulty);
      if (stairs.falls().equals(before)) {
        break;
      }
    }
    return stairs;
  }

  private static FallSequence followOnce(
      CardCase card, SeriesCase series, List<Fall> open, String throttle, boolean cameFaulty) {
    List<Fall> falls = new ArrayList<>(inPresentMethod(card, series, open));
    endMendedFirstFall(card, series, falls);
    falls.replaceAll(fall -> refreshed(card, series, fall));
    falls.removeIf(fall -> recovery(card, series, fall) == SeriesRules.Recovery.WELL);
    SeriesRules next = rulesForNext(card, series, falls);
    Optional<Fall.Builder> found = next.fall();
    if (found.isEmpty() && falls.isEmpty() && series.norm.baseline() > 0) {
      found = onArrival(card, series, cameFaulty ? 1 : OF_ANOTHER_CARD);
    }
    // A fall that is open already is not found a second time.
    found =
        found.filter(
            fall ->
                falls.stream()
                    .allMatch(known -> known.getOnsetUnixMillis() < fall.getOnsetUnixMillis()));
    found
        .map(fall -> confirmed(card, series, fall, throttle))
        .ifPresent(fall -> falls.add(refreshed(card, series, fall)));
    return new FallSequence(falls, found.isPresent() ? 0 : next.lowRuns().size());
  }

  /**
   * Whether the rules find this fall as things stand, which is asked when the thresholds have
   * changed.
   */
  public static boolean holds(CardCase card, SeriesCase series, Fall fall) {
    if (fall.getShape() == SHAPE_FLICKER || series.history.recent().isEmpty()) {
      return true;
    }
    return (series.bound == Bound.HOST && !series.isPair())
        ? fall.getAfter() < (1 - card.thresholds.hostBoundDrop()) * fall.getBefore()
        : since(card, series, fall).fall().isPresent();
  }

  /** Every run is expected to succeed, even on a card whose runs never have. */
  private static double topLevel(SeriesCase series) {
    return series.id.signal() == SIGNAL_SUCCESS ? 1 : series.norm.baseline();
  }

  private static SeriesRules rulesForNext(CardCase card, SeriesCase series, List<Fall> falls) {
    Fall last =
        Streams.findLast(
                falls.stream()
                    .filter(
                        fall -> !series.id.isRate() || card.comparable(fall.getOnsetUnixMillis())))
            .orElse(null);
    if (last == null) {
      return new SeriesRules(series, topLevel(series), series.allowance(), 0);
    }
    // Under a flicker the level is that of its slow runs, until those are all that is left.
    boolean stuck =
        last.getShape() == SHAPE_FLICKER
            && series.id.isRate()
            && since(card, series, last).lowRuns().size() >= SeriesHistory.BLOCK_RUNS;
    return new SeriesRules(
        series,
        stuck ? last.getBefore() : last.getAfter(),
        series.allowance(),
        stuck
            ? series.history.last(SeriesHistory.BLOCK_RUNS).get(0).millis()
            : last.getOnsetUnixMillis());
  }

  /** A card that has always been far slower than the slot's earlier ones. */
  private static Optional<Fall.Builder> onArrival(
      CardCase card, SeriesCase series, double allowances) {
    double former =
        series.id.isRate() && series.bound != Bound.HOST ? card.formerBaseline(series.id) : 0;
    double allowance = allowances * series.allowance();
    return series.norm.baseline() < (1 - allowance) * former
        ? new SeriesRules(series, former, allowance, 0).step()
        : Optional.empty();
  }

  public static Fall confirmed(
      CardCase card, SeriesCase series, Fall.Builder fall, String throttle) {
    boolean newlyThrottled =
        series.latest().has(Circumstance.THROTTLED)
            && Streams.findLast(
                    series.history.recent().stream()
                        .filter(sample -> sample.millis() < fall.getOnsetUnixMillis()))
                .filter(sample -> !sample.has(Circumstance.THROTTLED))
                .isPresent();
    return fall.setConfirmedUnixMillis(series.history.lastMillis())
        .setMethodVersion(card.periods.latest().getFacts().getMethodVersion())
        .setLinkWell(card.linkWell())
        .setThrottle(newlyThrottled ? throttle : "")
        .setThresholds(card.thresholds.fingerprint())
        .build();
  }

  /**
   * Figures of two methods are never compared, so a fall keeps its size across a change of method.
   */
  private static List<Fall> inPresentMethod(CardCase card, SeriesCase series, List<Fall> falls) {
    int method = card.periods.latest().getFacts().getMethodVersion();
    if (falls.isEmpty()
        || sameMethod(card, falls.get(falls.size() - 1))
        || series.norm.baseline() == 0) {
      return falls;
    }
    Fall last = falls.get(falls.size() - 1);
    double scale =
        !series.id.isRate()
            ? 1
            : Block.of(series.history.last(Block.FEWEST_RUNS)).top()
                / (last.getShape() == SHAPE_FLICKER ? last.getBefore() : last.getAfter());
    return falls.stream()
        .map(fall -> scaled(fall, scale).toBuilder().setMethodVersion(method).build())
        .toList();
  }

  private static boolean sameMethod(CardCase card, Fall fall) {
    return fall.getMethodVersion() == 0
        || fall.getMethodVersion() == card.periods.latest().getFacts().getMethodVersion();
  }

  /**
   * Of two falls the first may be mended alone. The level is then what the later ones leave by
   * themselves.
   */
  private static void endMendedFirstFall(CardCase card, SeriesCase series, List<Fall> falls) {
    List<Sample> latest = series.history.last(card.thresholds.confirmRuns());
    if (falls.size() < 2
        || falls.stream().anyMatch(fall -> fall.getShape() != SHAPE_STEP)
        || latest.get(0).millis() < series.changedMillis
        || series.changedMillis <= falls.get(falls.size() - 1).getOnsetUnixMillis()) {
      return;
    }
    Fall first = falls.get(0);
    Fall last = falls.get(falls.size() - 1);
    double gain = first.getBefore() / first.getAfter();
    double now = SeriesRules.median(latest);
    double miss = Math.abs(now / (gain * last.getAfter()) - 1);
    if (miss < card.thresholds.drop() / 2
        && miss < Math.abs(now / last.getBefore() - 1)
        && miss < Math.abs(now / last.getAfter() - 1)) {
      falls.remove(0);
      falls.replaceAll(fall -> scaled(fall, gain));
    }
  }

  private static Fall scaled(Fall fall, double scale) {
    return fall.toBuilder()
        .setBefore(scale * fall.getBefore())
        .setAfter(scale * fall.getAfter())
        .build();
  }

  /**
   * Its lower level is the best that it has held since, as its upper one is the best from before.
   */
  private static Fall refreshed(CardCase card, SeriesCase series, Fall fall) {
    if (!sameMethod(card, fall)) {
      return fall;
    }
    SeriesRules rules = since(card, series, fall);
    Fall.Builder fresh = fall.toBuilder();
    List<Sample> latest =
        series
            .history
            .during(millis -> millis >= fall.getOnsetUnixMillis())
            .last(Block.FEWEST_RUNS);
    // Single slow runs from before the step belong to the flicker too.
    Optional<Fall.Builder> flicker =
        fall.getShape() == SHAPE_FLICKER ? Optional.empty() : rules.from(0).flicker();
    if (flicker.isPresent()) {
      fresh.setShape(SHAPE_FLICKER).setFirstSlowUnixMillis(flicker.get().getOnsetUnixMillis());
    } else if (fall.getShape() != SHAPE_FLICKER
        && series.bound != Bound.HOST
        && latest.size() == Block.FEWEST_RUNS
        && latest.stream().noneMatch(sample -> rules.back(sample, fall))) {
      fresh.setAfter(
          Math.max(
              fall.getAfter(), latest.stream().mapToDouble(Sample::value).min().orElseThrow()));
    }
    return fresh.setRecovering(rules.recovery(fresh.build()) != SeriesRules.Recovery.NONE).build();
  }

  private static SeriesRules.Recovery recovery(CardCase card, SeriesCase series, Fall fall) {
    return sameMethod(card, fall) || !series.id.isRate()
        ? since(card, series, fall).recovery(fall)
        : SeriesRules.Recovery.NONE;
  }

  private static SeriesRules since(CardCase card, SeriesCase series, Fall fall) {
    boolean replaced =
        !Periods.sameCard(card.periods.at(fall.getOnsetUnixMillis()), card.periods.latest());
    return new SeriesRules(
        series,
        fall.getBefore(),
        (replaced && series.bound != Bound.HOST ? OF_ANOTHER_CARD : 1)
            * series.allowanceBefore(fall.getOnsetUnixMillis()),
        fall.getOnsetUnixMillis());
  }
}
