package busgauge.collector.judge.series;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static busgauge.v1.Direction.DIRECTION_BIDIRECTIONAL;
import static busgauge.v1.Method.METHOD_LATENCY;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;

import busgauge.collector.history.Block;
import busgauge.collector.history.Circumstance;
import busgauge.collector.history.Periods;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.model.Bound;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.v1.Placement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.Lists;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One series of one card, with all that its rules need to know: its figures, its norm and its
 * witnesses.
 */
public final class SeriesCase {
  /** However noisy its host, a card shows a step of 25% from its usual level. */
  private static final double WIDEST = 0.22;

  /** The next dip may fall on a lower plateau too. As a share of {@code --drop}. */
  private static final double BEYOND_A_DIP = 0.55;

  /** No wandering and no load takes this much from a series that the host bounds. */
  private static final double COLLAPSE = 0.9;

  /** A job that fills the card's memory costs transfers about 2%. */
  private static final double KEPT_BESIDE_A_JOB = 0.975;

  /** Glitches alone make up to this share of a calm series' runs low. */
  private static final double LOW_SHARE_IF_CALM = 0.05;

  /** What the card's other series say about the state of its host. */
  interface Witnesses {
    /** The share of their baseline that pinned transfers had then, in the direction of a series. */
    double pinnedShare(Series series, long millis, boolean evenIfFallen);

    /** Whether the latest run timed the link alone, and found it as fast as ever. */
    boolean linkWell();

    /** Whether it timed the link alone, and found it slower. */
    boolean linkFell();
  }

  public final SeriesId id;
  public final Bound bound;

  /** The figures of the present card, measured as it is now. */
  public final SeriesHistory history;

  /** The same, with the runs that showed only where the buffer lives. */
  public final List<Sample> placements;

  public final ExpectedLevel norm;

  /** Where the buffer lived in the series' first runs. */
  public final Placement usualPlacement;

  final Thresholds thresholds;
  final Witnesses witnesses;

  /** When a fact that can be blamed last changed; zero for never. */
  final long changedMillis;

  private final Run facts;
  private final Periods periods;

  /** The part of the history that the norm and the habits rest on. */
  private final SeriesHistory standard;

  private @Nullable HealthyNoise habits;

  SeriesCase(
      SeriesId id,
      SeriesHistory comparable,
      LongPredicate standard,
      Periods periods,
      Thresholds thresholds,
      Witnesses witnesses) {
    this.id = id;
    this.thresholds = thresholds;
    this.witnesses = witnesses;
    this.periods = periods;
    facts = periods.latest().getFacts();
    changedMillis = periods.changedMillis();
    usualPlacement = usualPlacement(comparable.during(standard));
    bound = id.isRate() ? Bound.of(facts.getCard(), id.series(), usualPlacement) : Bound.CARD;
    boolean uniform = comparable.isUniform();
    history =
        uniform || usualPlacement == PLACEMENT_UNSPECIFIED
            ? comparable
            : comparable.where(block -> block.runs() > 0, sample -> !Double.isNaN(sample.value()));
    placements = comparable.recent();
    this.standard =
        uniform
            ? withinLink(history.during(standard))
            : inLastingPlacements(withinLink(withoutJobs(history.during(standard))));
    norm = ExpectedLevel.of(this.standard);
  }

  /** The first that held for a few runs, so that one misjudged run cannot decide it. */
  private static Placement usualPlacement(SeriesHistory history) {
    // Once a series has shown a placement, all its later figures have one.
    if (history.recent().isEmpty() || history.latest().placement() == PLACEMENT_UNSPECIFIED) {
      return PLACEMENT_UNSPECIFIED;
    }
    for (Block block : history.blocks()) {
      if (block.placement() != PLACEMENT_UNSPECIFIED
          && (block.runs() >= Block.FEWEST_RUNS
              || (block.runs() == 0 && block.lastMillis() > block.firstMillis()))) {
        return block.placement();
      }
    }
    return history.latest().placement();
  }

  /** Rates from a placement that the buffer had only in passing are no standard. */
  private SeriesHistory inLastingPlacements(SeriesHistory standard) {
    if (standard.recent().isEmpty() || usualPlacement == PLACEMENT_UNSPECIFIED) {
      return standard;
    }
    Set<Placement> lasting =
        EnumSet.of(usualPlacement, standard.latest().placement(), PLACEMENT_UNSPECIFIED);
    return standard.where(
        block -> lasting.contains(block.placement()),
        sample -> lasting.contains(sample.placement()));
  }

  /**
   * A young series' rates above a link that now limits it came from a wrong clock, and are no
   * standard.
   */
  private SeriesHistory withinLink(SeriesHistory standard) {
    if (standard.recent().isEmpty() || standard.blocks().size() > 1 || !bound.crossesLink()) {
      return standard;
    }
    double ceiling =
        Pcie.ceiling(facts.getLink())
            * (id.series().getDirection() == DIRECTION_BIDIRECTIONAL ? 2 : 1);
    return standard.latest().value() <= ceiling
        ? standard.where(block -> block.upper() <= ceiling, sample -> sample.value() <= ceiling)
        : standard;
  }

  /**
   * Figures from beside a job can give a card its first baseline, but never move one that idle runs
   * have given.
   */
  private static SeriesHistory withoutJobs(SeriesHistory all) {
    SeriesHistory idle = all.where(block -> !block.besideJobs(), sample -> !sample.besideJob());
    if (idle.recent().size() == all.recent().size()
        && idle.blocks().size() == all.blocks().size()) {
      return all;
    }
    long sinceMillis = idle.runs() >= Block.FEWEST_RUNS ? idle.firstMillis() : Long.MAX_VALUE;
    return all.where(
        block -> !block.besideJobs() || block.firstMillis() < sinceMillis,
        sample -> !sample.besideJob() || sample.millis() < sinceMillis);
  }

  /** There must be one. */
  public Sample latest() {
    return history.latest();
  }

  public boolean isPair() {
    return id.series().getMethod() == METHOD_PEER_COPY;
  }

  /** The share of its level that the series may lose for a few runs. */
  public double allowance() {
    return allowance(habits());
  }

  /** The same by its habits up to a time, so that a fall does not widen its own allowance. */
  double allowanceBefore(long millis) {
    SeriesHistory before =
        standard.where(block -> block.lastMillis() < millis, sample -> sample.millis() < millis);
    return allowance(
        HealthyNoise.of(before, periods, ExpectedLevel.of(before).baseline(), thresholds.near()));
  }

  /**
   * Whether this is a pinned series that has lately had a change, and was all but free of low runs
   * before it.
   */
  boolean wasCalmUntilRecentChange() {
    if (bound != Bound.PINNED || changedMillis <= history.recent().get(0).millis()) {
      return false;
    }
    Block before = history.levelUpTo(changedMillis - history.spanMillis(), changedMillis - 1);
    return before.quietRuns() >= SeriesHistory.BLOCK_RUNS && before.lowShare() <= LOW_SHARE_IF_CALM;
  }

  private double allowance(HealthyNoise known) {
    double beyondDip = 1 - (1 - known.dip()) * (1 - BEYOND_A_DIP * thresholds.drop());
    double noise =
        Math.max(isSteady() ? Math.min(beyondDip, 2 * known.dip()) : beyondDip, known.noise());
    return id.isRate()
        ? Math.max(leastAllowance(), Math.min(1 - (1 - WIDEST) * (1 - known.sag()), noise))
        : 0;
  }

  /** That of a series with no noise and no dips. */
  public double leastAllowance() {
    return !id.isRate()
        ? 0
        : switch (bound) {
          case PINNED, LINK -> id.isJoint() ? thresholds.outlier() : thresholds.drop();
          case LINK_ALONE -> isSteady() ? thresholds.near() : thresholds.drop();
          case CARD ->
              !isPair()
                  ? 2 * thresholds.drop()
                  : latest().has(Circumstance.THROUGH_HOST)
                      ? thresholds.hostBoundDrop()
                      : thresholds.outlier();
          case HOST -> isPair() ? thresholds.hostBoundDrop() : COLLAPSE;
        };
  }

  /** The link alone has no plateaus, but its first runs have to show that it is as steady here. */
  private boolean isSteady() {
    return bound == Bound.LINK_ALONE && history.runs() > SeriesHistory.FIRST_BLOCK_RUNS;
  }

  HealthyNoise habits() {
    if (habits == null) {
      habits = HealthyNoise.of(standard, periods, norm.baseline(), thresholds.near());
    }
    return habits;
  }

  /**
   * What a run should have reached, if the series is to have this level. A plateau lowers all that
   * crosses the link together, and what a card loses on its own is not held against its siblings.
   */
  double expected(Sample sample, double level) {
    return bound == Bound.LINK
        ? level * witnesses.pinnedShare(id.series(), sample.millis(), id.isJoint())
        : sample.besideJob() ? KEPT_BESIDE_A_JOB * level : level;
  }

  /** Whether other work can be the whole reason why a figure is below the level. */
  boolean excused(Sample sample, double level) {
    return switch (bound) {
      case PINNED ->
          sample.has(Circumstance.OTHER_CARDS_ACTIVE)
              || (sample.loaded() && sample.value() > Slowness.LEAST_RATIO_UNDER_LOAD * level);
      case LINK_ALONE ->
          sample.has(Circumstance.OTHER_CARDS_ACTIVE)
              || (!sample.undisturbed() && !holdsUnderLoad(level));
      case LINK, CARD -> sample.loaded();
      // Other work can stop a processor that stands for a card, or a tiny transfer, altogether.
      case HOST ->
          facts.getCard().getType() == DEVICE_TYPE_CPU
              || (sample.loaded() && (isPair() || id.series().getMethod() == METHOD_LATENCY));
    };
  }

  /**
   * Xeons keep what a device writes in their cache. Of other processors it has to be seen first.
   */
  private boolean holdsUnderLoad(double level) {
    return facts.getMachine().getCpu().contains("Xeon")
        || history.recent().stream()
                .filter(
                    sample ->
                        !sample.undisturbed()
                            && sample.has(Circumstance.PINNED_SLOW)
                            && sample.value() >= (1 - thresholds.near()) * level)
                .count()
            >= Block.FEWEST_RUNS;
  }

  /**
   * The time of the latest figure that says something: one that is good, or that no load excuses.
   */
  public long usableMillis(double level) {
    if (latest().undisturbed()) {
      return history.lastMillis();
    }
    double good = (1 - (bound == Bound.PINNED ? thresholds.near() : allowance())) * level;
    for (Sample sample : Lists.reverse(history.recent())) {
      if (sample.value() >= good || !excused(sample, level)) {
        return sample.millis();
      }
    }
    for (Block block : Lists.reverse(history.blocks())) {
      if (block.top() >= good || block.quietRuns() > 0) {
        return Math.min(block.lastMillis(), history.recent().get(0).millis());
      }
    }
    return history.firstMillis();
  }
}
