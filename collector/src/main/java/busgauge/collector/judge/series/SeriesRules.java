package busgauge.collector.judge.series;

import static busgauge.state.Shape.SHAPE_FLICKER;
import static busgauge.state.Shape.SHAPE_GRADUAL;
import static busgauge.state.Shape.SHAPE_STEP;
import static busgauge.state.Signal.SIGNAL_SUCCESS;

import busgauge.collector.history.Block;
import busgauge.collector.history.Circumstance;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.model.Bound;
import busgauge.model.Quantiles;
import busgauge.model.Slowness;
import busgauge.state.Fall;
import busgauge.state.Shape;
import com.google.common.collect.Lists;
import com.google.common.primitives.Doubles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The verdict on one series: <em>fallen</em> by a {@link #step}, a {@link #flicker} or a {@link
 * #lasting} fall; <em>well</em> again by {@link #recovery}; and otherwise undecided. Each rule
 * reads only the figures and the level that it is given, and remembers nothing.
 *
 * <p>For example, take a pinned series with a baseline of 54 GB/s and the allowance of 10%:
 *
 * <pre>
 * 54 54 46 46 54       undecided: two low runs are a glitch
 * 54 54 46 46 46       a step: three runs in a row are below 48.6
 * 54 27 54 27 54 ...   a flicker, at the sixth slow run
 * 51 51 51 ...         a lasting fall, after 4 days and 40 runs without one at 52.1 or more
 * </pre>
 */
public final class SeriesRules {
  public enum Recovery {
    WELL,
    /** Its latest runs are good, but there are not enough of them yet. */
    UNDER_WAY,
    NONE
  }

  /** Where nothing would show a job on the host, the low runs must span more than a short one. */
  private static final Duration SHORT_JOB = Duration.ofMinutes(12);

  /**
   * A guest cannot see the jobs of other guests, so a loss that spares the link must last this
   * long.
   */
  private static final Duration NEIGHBOURS_JOB = Duration.ofHours(6);

  /** A fall is abrupt if it takes this share of the allowance from the five runs before it. */
  private static final double ABRUPT = 0.7;

  /** Healthy cards have a very slow run now and then, but fewer than one in this many. */
  private static final double RUNS_TO_A_SLOW_ONE = 7;

  /**
   * The first slow run of a flicker, or of a step on a high plateau, may come this long after its
   * change.
   */
  public static final int MOST_RUNS_BEFORE_ONSET = 12;

  /** A flicker can rest for a while, so it takes this many good runs to end. */
  private static final int RUNS_AFTER_A_FLICKER = 40;

  /** A fall of up to 8 runs may be the start of a flicker, so it takes 12 good runs to end. */
  private static final int BRIEF_RUNS = 8;

  private static final int RUNS_AFTER_A_BRIEF_FALL = 12;

  /** A lasting fall takes as many runs as used to bring 40 near the baseline; from 40 to 88. */
  private static final double NEAR_RUNS_MISSED = 40;

  private static final int FEWEST_LASTING_RUNS = 40;
  private static final int MOST_LASTING_RUNS = 88;

  private final SeriesCase series;
  private final double level;
  private final double allowance;
  private final int confirmRuns;

  /** The recent figures that count, the newest first. */
  private final List<Sample> newestFirst;

  private final long sinceMillis;

  /** Holds the figures from {@code sinceMillis} on against {@code level}. */
  public SeriesRules(SeriesCase series, double level, double allowance, long sinceMillis) {
    this.series = series;
    this.level = level;
    this.allowance = allowance;
    this.sinceMillis = sinceMillis;
    confirmRuns = series.thresholds.confirmRuns();
    newestFirst = Lists.reverse(series.history.between(sinceMillis, Long.MAX_VALUE));
  }

  /** The same rules for the figures from another time on. */
  SeriesRules from(long millis) {
    return new SeriesRules(series, level, allowance, millis);
  }

  /**
   * A quick look that spares most runs the rules. Where it is true, none of them would find a fall.
   */
  static boolean plainlyWell(SeriesCase series, double level) {
    if (series.latest().value() < (1 - series.leastAllowance()) * level) {
      return false;
    }
    List<Sample> latest =
        series.bound == Bound.PINNED
            ? Lists.reverse(series.history.last(FEWEST_LASTING_RUNS))
            : List.of();
    for (Sample sample : latest) {
      if (sample.value() >= (1 - series.thresholds.near()) * level) {
        return true;
      }
    }
    return latest.size() < FEWEST_LASTING_RUNS;
  }

  public Optional<Fall.Builder> fall() {
    return flicker().or(this::step).or(this::lasting);
  }

  /** A few runs in a row are further below the level than the allowance. */
  Optional<Fall.Builder> step() {
    List<Sample> low = lowRuns();
    if (low.size() < confirmRuns) {
      return Optional.empty();
    }
    long onsetMillis = low.get(low.size() - 1).millis();
    double after = low.stream().limit(confirmRuns).mapToDouble(Sample::value).max().orElseThrow();
    List<Sample> before =
        newestFirst.stream()
            .filter(sample -> sample.millis() < onsetMillis && counts(sample))
            .limit(5)
            .toList();
    boolean withChange = series.changedMillis > (before.isEmpty() ? 0 : before.get(0).millis());
    if (low.get(0).millis() - onsetMillis < patience(low.get(0), after, withChange).toMillis()) {
      return Optional.empty();
    }
    boolean abrupt =
        before.isEmpty()
            ? onsetMillis == series.history.firstMillis()
            : after < (1 - ABRUPT * allowance) * median(before);
    // What sinks by degrees may only be wandering, so it takes more runs.
    if (!abrupt && !withChange && low.size() < BRIEF_RUNS) {
      return Optional.empty();
    }
    return Optional.of(
        abrupt
            ? fall(SHAPE_STEP, onsetMillis, after)
                .setPredatesUnixMillis(wasAsLowBeforeChange(low) ? series.changedMillis : 0)
            : fall(
                SHAPE_GRADUAL,
                Math.min(onsetMillis, spellBelow(series.thresholds.near()).onsetMillis()),
                after));
  }

  /**
   * One low run before a change may be a glitch. Two at the level of the latest show that the fall
   * came first.
   */
  private boolean wasAsLowBeforeChange(List<Sample> low) {
    return series.id.isRate()
        && low.get(0).millis() >= series.changedMillis
        && low.stream()
                .filter(
                    sample ->
                        sample.millis() < series.changedMillis
                            && sample.undisturbed()
                            && Math.abs(sample.value() / low.get(0).value() - 1)
                                <= series.thresholds.near())
                .count()
            >= 2;
  }

  /** The latest runs, as far back as they are all low. Those that load excuses are passed over. */
  public List<Sample> lowRuns() {
    List<Sample> low = new ArrayList<>();
    for (Sample sample : newestFirst) {
      if (!below(sample, allowance)) {
        break;
      }
      if (!series.excused(sample, level)) {
        low.add(sample);
      }
    }
    return low;
  }

  /** How long the low runs must go on before a job on the host is ruled out. */
  private Duration patience(Sample latest, double after, boolean withChange) {
    // The agent spaces its runs beside a job itself, by an hour unless it is told otherwise.
    if ((series.bound != Bound.PINNED && series.bound != Bound.LINK)
        || series.id.isJoint()
        || latest.besideJob()) {
      return Duration.ZERO;
    }
    if (latest.has(Circumstance.SLOW_MEMORY)) {
      return NEIGHBOURS_JOB;
    }
    if (after < Slowness.LEAST_RATIO_UNDER_LOAD * level) {
      return Duration.ZERO;
    }
    if (series.witnesses.linkWell() && !withChange) {
      return NEIGHBOURS_JOB;
    }
    return latest.has(Circumstance.MEMORY_TIMED) || series.witnesses.linkFell() || confirmRuns == 1
        ? Duration.ZERO
        : SHORT_JOB;
  }

  /** Slow runs keep coming between good ones. */
  Optional<Fall.Builder> flicker() {
    if (newestFirst.isEmpty() || !canFlicker()) {
      return Optional.empty();
    }
    // Only a pinned transfer is steady enough for a quarter to mean anything on a noisy host.
    double ratio =
        series.bound == Bound.LINK ? Slowness.LEAST_RATIO_UNDER_LOAD : Slowness.DEEP_RATIO;
    return spells(Math.max(1 - ratio, allowance)).or(this::shallowFlicker);
  }

  /**
   * Dips of less than a quarter may be a neighbour's load. They count where a calm series has had
   * them ever since a change.
   */
  private Optional<Fall.Builder> shallowFlicker() {
    if (!below(newestFirst.get(0), series.leastAllowance()) || !series.wasCalmUntilRecentChange()) {
      return Optional.empty();
    }
    long changedMillis = series.changedMillis;
    // Where all runs fell, the lowest plateau only looks like dips.
    double top = series.history.levelFrom(changedMillis, Long.MAX_VALUE).top();
    if (top < (1 - series.thresholds.near()) * series.norm.baseline()) {
      return Optional.empty();
    }
    double formerAllowance = series.allowanceBefore(changedMillis);
    return new SeriesRules(
            series, Math.min(level, top), formerAllowance, Math.max(sinceMillis, changedMillis))
        .spells(formerAllowance)
        .filter(
            fall ->
                series.history.between(changedMillis, fall.getOnsetUnixMillis() - 1).size()
                    <= MOST_RUNS_BEFORE_ONSET);
  }

  /**
   * Runs that lack more than the margin come in three spells or more, and there are four more of
   * them than one in seven. Nothing excuses a failed run, so of those three more are enough.
   */
  private Optional<Fall.Builder> spells(double margin) {
    if (newestFirst.isEmpty() || !isSlow(newestFirst.get(0), margin)) {
      return Optional.empty();
    }
    List<Sample> slow = new ArrayList<>();
    int runs = 0;
    int spells = 0;
    int inSpell = 0;
    for (Sample sample : newestFirst) {
      if (!isSlow(sample, margin)) {
        runs += counts(sample) ? 1 : 0;
        inSpell = below(sample, allowance) ? inSpell : 0;
      } else if (++inSpell <= Block.FEWEST_RUNS) {
        // A long spell is one event, which is for the step rule to judge.
        runs++;
        spells += inSpell == 1 ? 1 : 0;
        slow.add(sample);
        if (spells >= 3
            && slow.size() - runs / RUNS_TO_A_SLOW_ONE >= (series.id.isRate() ? 4 : 3)) {
          return Optional.of(fall(SHAPE_FLICKER, firstOfFlicker(sample, margin), median(slow)));
        }
      }
    }
    return Optional.empty();
  }

  private boolean canFlicker() {
    return series.bound.crossesLink() || series.isPair() || series.id.signal() == SIGNAL_SUCCESS;
  }

  /** Goes back through the slow runs that are no further apart than a flicker's rests. */
  private long firstOfFlicker(Sample known, double margin) {
    long onsetMillis = known.millis();
    int rest = 0;
    for (Sample sample : newestFirst.subList(newestFirst.indexOf(known), newestFirst.size())) {
      rest = isSlow(sample, margin) ? 0 : rest + 1;
      if (rest > RUNS_AFTER_A_BRIEF_FALL) {
        break;
      }
      onsetMillis = rest == 0 ? sample.millis() : onsetMillis;
    }
    return onsetMillis;
  }

  /** Whether it is deeper than a neighbour's load usually goes. */
  public static boolean isDeep(Fall fall) {
    return fall.getAfter() < Slowness.DEEP_RATIO * fall.getBefore();
  }

  private boolean isSlow(Sample sample, double margin) {
    return below(sample, margin)
        && !series.excused(sample, level)
        && !sample.has(Circumstance.SLOW_MEMORY);
  }

  /**
   * For 4 days, and for more runs than chance explains, no figure has come near the level. A
   * healthy card visits its best plateau now and then, and jobs end.
   */
  Optional<Fall.Builder> lasting() {
    if (series.bound != Bound.PINNED) {
      return Optional.empty();
    }
    Spell spell = spellBelow(series.thresholds.near());
    double needed =
        Doubles.constrainToRange(
            NEAR_RUNS_MISSED / series.habits().nearShare(), FEWEST_LASTING_RUNS, MOST_LASTING_RUNS);
    return spell.runs() >= needed
            && series.history.lastMillis() - spell.onsetMillis()
                >= SeriesHistory.LONG_ENOUGH.toMillis()
        ? Optional.of(
            fall(
                SHAPE_GRADUAL,
                spell.onsetMillis(),
                series
                    .history
                    .levelFrom(
                        Math.max(
                            spell.onsetMillis(),
                            series.history.lastMillis() - SeriesHistory.LONG_ENOUGH.toMillis()),
                        Long.MAX_VALUE)
                    .top()))
        : Optional.empty();
  }

  /** {@code runs} are those that no load excuses. */
  private record Spell(long onsetMillis, int runs) {}

  /** The time since the latest figure that was within a margin of the level. */
  private Spell spellBelow(double margin) {
    long onsetMillis = series.history.lastMillis();
    int runs = 0;
    for (Sample sample : newestFirst) {
      if (sample.value() >= (1 - margin) * level) {
        return new Spell(onsetMillis, runs);
      }
      onsetMillis = sample.millis();
      runs += series.excused(sample, level) || sample.besideJob() ? 0 : 1;
    }
    for (Block block : Lists.reverse(series.history.blocks())) {
      if (block.firstMillis() < onsetMillis) {
        if (block.top() >= (1 - margin) * level || block.firstMillis() < sinceMillis) {
          // It began within this block: at the earliest, once the block had had all its good runs.
          long goodMillis =
              (block.lastMillis() - block.firstMillis())
                  * block.nearRuns()
                  / Math.max(1, block.runs() - 1);
          onsetMillis =
              Math.min(onsetMillis, Math.max(sinceMillis + 1, block.firstMillis() + goodMillis));
          break;
        }
        // The newer part of a block may have been counted among the recent figures.
        long counted =
            newestFirst.stream()
                .filter(sample -> sample.millis() <= block.lastMillis() && !sample.loaded())
                .count();
        runs += block.besideJobs() ? 0 : (int) Math.max(0, block.quietRuns() - counted);
        onsetMillis = block.firstMillis();
      }
    }
    return new Spell(onsetMillis, runs);
  }

  /** Whether a fall from this level has ended. These rules must be those since its onset. */
  public Recovery recovery(Fall fall) {
    List<Sample> runs =
        newestFirst.stream().filter(sample -> counts(sample) || back(sample, fall)).toList();
    boolean flickers = fall.getShape() == SHAPE_FLICKER;
    int good =
        (int)
            runs.stream()
                .takeWhile(
                    sample ->
                        flickers ? !below(sample, 1 - restingRatio(fall)) : back(sample, fall))
                .count();
    int needed = runsToRecover(fall, runs, good);
    if (good
        >= Math.min(needed, Math.max(SeriesHistory.BLOCK_RUNS, series.history.recent().size()))) {
      return Recovery.WELL;
    }
    // A card on a lower plateau comes near its level only now and then, so those runs need not be
    // in a row.
    boolean small = fall.getAfter() > (1 - allowance) * level && !flickers;
    long near = runs.stream().limit(2 * BRIEF_RUNS).filter(sample -> back(sample, fall)).count();
    if (small && good > 0 && near >= confirmRuns) {
      return Recovery.WELL;
    }
    return good > (flickers ? needed / 4 : 0) ? Recovery.UNDER_WAY : Recovery.NONE;
  }

  /**
   * A flicker rests while its runs are above this: midway from its depth to what makes a run slow.
   */
  private double restingRatio(Fall fall) {
    double slowRatio = isDeep(fall) ? Slowness.DEEP_RATIO : 1 - series.leastAllowance();
    return Math.sqrt(slowRatio * Math.max(0.5, fall.getAfter() / level));
  }

  private int runsToRecover(Fall fall, List<Sample> runs, int good) {
    // A change since the last bad run is a reason to believe in the repair sooner.
    boolean mended = good < runs.size() && series.changedMillis > runs.get(good).millis();
    if (fall.getShape() == SHAPE_FLICKER) {
      return mended ? RUNS_AFTER_A_BRIEF_FALL : RUNS_AFTER_A_FLICKER;
    }
    if (series.bound == Bound.HOST) {
      // Such figures wander, so without a reason only a long stretch shows that they are back.
      return series.changedMillis > fall.getOnsetUnixMillis()
              || fall.getAfter() < (1 - allowance) * level
          ? confirmRuns
          : 2 * BRIEF_RUNS;
    }
    boolean brief =
        series.bound.crossesLink()
            && !series.id.isJoint()
            && (isDeep(fall)
                || (fall.getOnsetUnixMillis() >= series.changedMillis
                    && series.wasCalmUntilRecentChange()))
            && runs.stream().filter(sample -> !back(sample, fall)).count() <= BRIEF_RUNS
            && series.history.recent().get(0).millis() <= fall.getOnsetUnixMillis();
    return brief && !mended ? RUNS_AFTER_A_BRIEF_FALL : confirmRuns;
  }

  /**
   * Whether a figure shows that a fall is over. Being inside the allowance is not enough, since a
   * change of plateau can do that alone. But noise only slows, so one that is also well above the
   * best of the fall means that something was mended.
   */
  boolean back(Sample sample, Fall fall) {
    if (series.bound == Bound.HOST) {
      return sample.value() > Math.sqrt(level * fall.getAfter());
    }
    if (sample.value() >= (1 - Math.min(allowance, series.thresholds.recovered())) * level) {
      return true;
    }
    boolean changed =
        series.changedMillis > fall.getConfirmedUnixMillis()
            && sample.millis() >= series.changedMillis;
    return !below(sample, allowance)
        && fall.getAfter()
            < (1 - (changed ? series.thresholds.near() : allowance)) * sample.value();
  }

  private boolean below(Sample sample, double margin) {
    // The second test is the slower one, and most figures never reach it.
    return sample.value() < (1 - margin) * level
        && sample.value() < (1 - margin) * series.expected(sample, level);
  }

  /** A low figure proves nothing where load can explain it. A good one always counts. */
  private boolean counts(Sample sample) {
    return sample.value() >= (1 - series.thresholds.near()) * level
        || !series.excused(sample, level);
  }

  private Fall.Builder fall(Shape shape, long onsetMillis, double after) {
    return series
        .id
        .fall()
        .setShape(shape)
        .setOnsetUnixMillis(onsetMillis)
        .setBefore(level)
        .setAfter(after);
  }

  static double median(List<Sample> samples) {
    return Quantiles.median(Lists.transform(samples, Sample::value));
  }
}
