package busgauge.collector.history;

import static java.util.Comparator.comparingInt;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * All that is remembered of one series: its latest figures, and blocks for the time before.
 *
 * <p>Each figure goes into one block. A period's first block has 8 runs, so that its first level is
 * never lost. Later ones have at least a day and 24 runs. No block spans a change of setup or of
 * placement. The figures that are in no block yet are the open ones, and are among the recent.
 *
 * @param blocks oldest first, as are the recent figures
 */
public record SeriesHistory(List<Block> blocks, List<Sample> recent) {
  public static final SeriesHistory EMPTY = new SeriesHistory(List.of(), List.of());

  /** All times. It spares {@link #during} a look at each figure. */
  public static final LongPredicate ALWAYS = millis -> true;

  /** A plateau can last this many runs, so fewer may miss a host's best. */
  public static final int BLOCK_RUNS = 24;

  public static final int FIRST_BLOCK_RUNS = 8;

  private static final int USUAL_RUNS = 16;

  /** Longer than a weekend's job, so that some of it is free of one. */
  public static final Duration LONG_ENOUGH = Duration.ofDays(4);

  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
  private static final int MOST_BLOCKS = 128;

  public boolean isEmpty() {
    return recent.isEmpty() && blocks.isEmpty();
  }

  /**
   * A quick look that spares most series their filters. Where it is true, every figure is a rate,
   * all are from one placement, and none was taken beside a job.
   */
  public boolean isUniform() {
    return !recent.isEmpty()
        && recent instanceof PackedSamples samples
        && blocks instanceof PackedBlocks packed
        && samples.allAreIdleRates(latest().placement())
        && packed.allAreIdleRates(latest().placement());
  }

  /** The newest figures, or fewer where there are not so many. */
  public List<Sample> last(int count) {
    return recent.subList(Math.max(0, recent.size() - count), recent.size());
  }

  /** Zero for an empty history. */
  public long firstMillis() {
    return !blocks.isEmpty()
        ? blocks.get(0).firstMillis()
        : recent.isEmpty() ? 0 : recent.get(0).millis();
  }

  /**
   * The time of the first figure at or after this one; {@code Long.MAX_VALUE} where there is none.
   */
  long firstFrom(long millis) {
    int block = countBefore(blocks, Block::firstMillis, millis);
    int sample = samplesBefore(millis);
    return Math.min(
        block < blocks.size() ? blocks.get(block).firstMillis() : Long.MAX_VALUE,
        sample < recent.size() ? recent.get(sample).millis() : Long.MAX_VALUE);
  }

  /** The time of the last figure at or before this one; zero where there is none. */
  long lastUpTo(long millis) {
    int block = countBefore(blocks, Block::lastMillis, millis + 1);
    int sample = samplesBefore(millis + 1);
    return Math.max(
        block > 0 ? blocks.get(block - 1).lastMillis() : 0,
        sample > 0 ? recent.get(sample - 1).millis() : 0);
  }

  /** The newest figure. There must be one. */
  public Sample latest() {
    return recent.get(recent.size() - 1);
  }

  /** Zero where no figure is recent. */
  public long lastMillis() {
    return recent.isEmpty() ? 0 : latest().millis();
  }

  public List<Sample> open() {
    return between(openSinceMillis(), Long.MAX_VALUE);
  }

  /** The recent figures from one time to another. */
  public List<Sample> between(long fromMillis, long untilMillis) {
    int first = samplesBefore(fromMillis);
    return recent.subList(
        first,
        untilMillis == Long.MAX_VALUE
            ? recent.size()
            : Math.max(first, samplesBefore(untilMillis + 1)));
  }

  private long openSinceMillis() {
    return blocks.isEmpty() ? 0 : blocks.get(blocks.size() - 1).lastMillis() + 1;
  }

  private int samplesBefore(long millis) {
    return recent instanceof PackedSamples packed
        ? packed.countBefore(millis)
        : countBefore(recent, Sample::millis, millis);
  }

  private static <T> int countBefore(List<T> sorted, ToLongFunction<T> time, long millis) {
    int low = 0;
    int high = sorted.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (time.applyAsLong(sorted.get(middle)) < millis) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Those with a figure. */
  public int runs() {
    int runs = open().size();
    for (Block block : blocks) {
      runs += block.runs();
    }
    return runs;
  }

  /** The time over which a level is taken: 4 days, or two blocks' runs if those take longer. */
  public long spanMillis() {
    long interval =
        recent.size() < 2 ? 0 : (lastMillis() - recent.get(0).millis()) / (recent.size() - 1);
    return Math.max(LONG_ENOUGH.toMillis(), 2 * BLOCK_RUNS * interval);
  }

  /** The part that was measured at the wanted times. A block counts by its first run. */
  public SeriesHistory during(LongPredicate wanted) {
    return wanted.equals(ALWAYS)
        ? this
        : where(block -> wanted.test(block.firstMillis()), sample -> wanted.test(sample.millis()));
  }

  public SeriesHistory where(Predicate<Block> blockWanted, Predicate<Sample> sampleWanted) {
    return new SeriesHistory(filter(blocks, blockWanted), filter(recent, sampleWanted));
  }

  /** Mostly all are wanted, and the list is then not copied. */
  private static <T> List<T> filter(List<T> all, Predicate<T> wanted) {
    for (T each : all) {
      if (!wanted.test(each)) {
        return all.stream().filter(wanted).toList();
      }
    }
    return all;
  }

  /** The level from one time up to another, which no block that counts reaches beyond. */
  public Block levelUpTo(long fromMillis, long untilMillis) {
    return level(fromMillis, untilMillis, Block::lastMillis);
  }

  /** The same, where no block that counts begins before the first time. */
  public Block levelFrom(long fromMillis, long untilMillis) {
    return level(fromMillis, untilMillis, Block::firstMillis);
  }

  private Block level(long fromMillis, long untilMillis, ToLongFunction<Block> nearEnd) {

    Block ofBlocks = Block.EMPTY;
    for (Block block : blocks.subList(countBefore(blocks, nearEnd, fromMillis), blocks.size())) {
      if (nearEnd.applyAsLong(block) > untilMillis) {
        break;
      }
      ofBlocks = ofBlocks.plus(block);
    }
    List<Sample> samples = between(fromMillis, untilMillis);
    List<Sample> open = between(Math.max(fromMillis, openSinceMillis()), untilMillis);
    if (samples.size() >= ofBlocks.runs() + open.size()) {
      return Block.levelOf(samples);
    }
    return open.isEmpty() ? ofBlocks : ofBlocks.plus(Block.levelOf(open));
  }

  /**
   * The history with one more figure.
   *
   * @param periodStarts the time at which each period began, the sample's own last
   * @param recentKept how many figures stay; about a third as many blocks do, and each period's
   *     ends
   */
  SeriesHistory with(Sample sample, List<Long> periodStarts, int recentKept) {
    long periodMillis = periodStarts.get(periodStarts.size() - 1);
    List<Sample> open = open();
    List<Block> closed = blocks;
    if (!open.isEmpty()
        && (open.get(0).millis() < periodMillis || open.get(0).placement() != sample.placement())) {
      closed = close(closed, Block.of(open), periodStarts, recentKept);
    }
    List<Sample> samples = PackedSamples.of(recent).plus(sample, recentKept);
    SeriesHistory longer = new SeriesHistory(closed, samples);
    open = longer.open();
    boolean first = closed.isEmpty() || closed.get(closed.size() - 1).lastMillis() < periodMillis;
    boolean due =
        first
            ? open.size() >= FIRST_BLOCK_RUNS
            : open.size() == recentKept
                || isFull(open.size(), sample.millis() - open.get(0).millis());
    return due
        ? new SeriesHistory(close(closed, Block.of(open), periodStarts, recentKept), samples)
        : longer;
  }

  private static boolean isFull(int runs, long millis) {
    return runs >= BLOCK_RUNS && millis >= DAY_MILLIS;
  }

  private static List<Block> close(
      List<Block> blocks, Block next, List<Long> periodStarts, int recentKept) {
    List<Block> all = new ArrayList<>(blocks);
    all.add(next);
    int last = all.size() - 1;
    // A card that is measured often fills its recent figures in less than a day.
    if (last >= 2
        && continues(all, last, periodStarts)
        && continues(all, last - 1, periodStarts)
        && !isFull(BLOCK_RUNS, all.get(last - 1).lastMillis() - all.get(last - 1).firstMillis())) {
      all.set(last - 1, all.get(last - 1).plus(all.remove(last)));
    }
    if (all.size() > recentKept / 3) {
      mergeOldPair(all, periodStarts, recentKept / 6);
    }
    if (all.size() > MOST_BLOCKS) {
      all.remove(Collections.min(all.subList(1, all.size() - 1), comparingInt(Block::runs)));
    }
    // Packing rounds some figures, and a restart must find what was judged.
    return PackedBlocks.of(all);
  }

  /**
   * The first blocks hold the first baseline, and a period's ends show what a change did, so those
   * stay.
   */
  private static void mergeOldPair(List<Block> all, List<Long> periodStarts, int newestKept) {
    IntStream.range(Block.FEWEST_RUNS, all.size() - newestKept - 1)
        .filter(
            i ->
                continues(all, i, periodStarts)
                    && continues(all, i + 1, periodStarts)
                    && continues(all, i + 2, periodStarts))
        .boxed()
        .min(comparingInt(i -> all.get(i).runs() + all.get(i + 1).runs()))
        .ifPresent(i -> all.set(i, all.get(i).mergedWith(all.remove(i + 1))));
  }

  /** Whether a block has the period and the placement of the one before it. */
  private static boolean continues(List<Block> all, int index, List<Long> periodStarts) {
    Block before = all.get(index - 1);
    Block block = all.get(index);
    return before.placement() == block.placement()
        && periodStarts.stream()
            .noneMatch(start -> start > before.lastMillis() && start <= block.firstMillis());
  }

  /** The latest samples, newest first, as far back as they all pass the test. */
  public List<Sample> streak(DoublePredicate test) {
    List<Sample> newestFirst = Lists.reverse(recent());
    int length = 0;
    while (length < newestFirst.size() && test.test(newestFirst.get(length).value())) {
      length++;
    }
    return newestFirst.subList(0, length);
  }

  /** The median of its latest undisturbed figures; NaN where it has no level. */
  public double usual() {
    double[] figures = new double[USUAL_RUNS];
    int count = 0;
    for (Sample sample : Lists.reverse(recent())) {
      if (count == USUAL_RUNS) {
        break;
      }
      if (sample.undisturbed()) {
        figures[count++] = sample.value();
      }
    }
    Arrays.sort(figures, 0, count);
    return count > 0
        ? figures[count / 2]
        : blocks().stream().mapToDouble(Block::upper).max().orElse(Double.NaN);
  }
}
