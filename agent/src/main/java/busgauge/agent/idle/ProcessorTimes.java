package busgauge.agent.idle;

import static java.util.Objects.requireNonNullElse;

import busgauge.agent.probe.Probes;
import busgauge.io.KernelFiles;
import busgauge.v1.Conditions;
import com.google.common.base.Splitter;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How the host's processors have spent their time since boot, in the kernel's ticks. A container
 * sees the whole host's in /proc/stat, whatever its own limits.
 *
 * @param own the part of {@code busy} that this process and its probes used
 */
public record ProcessorTimes(long busy, long all, long own, int processors) {
  /**
   * The places of idle and iowait among a line's times. The two guest times repeat earlier ones.
   */
  private static final Set<Integer> IDLE = Set.of(3, 4);

  private static final int TIMES = 8;

  /** Where a process's times begin after its name: its own two, then two of its ended children. */
  private static final int FIRST_PROCESS_TIME = 11;

  public static ProcessorTimes ofThisHost(Probes probes) {
    return read(KernelFiles.ROOT.resolve("proc"), probes.pids());
  }

  /** All are zero where the kernel does not tell. */
  static ProcessorTimes read(Path proc, List<Long> probePids) {
    List<String> lines =
        KernelFiles.text(proc.resolve("stat"))
            .lines()
            .takeWhile(line -> line.startsWith("cpu"))
            .toList();
    List<Long> times = lines.isEmpty() ? List.of() : numbers(lines.get(0), 1, TIMES);
    long own =
        Stream.concat(Stream.of("self"), probePids.stream().map(String::valueOf))
            .map(pid -> KernelFiles.text(proc.resolve(pid).resolve("stat")))
            .flatMap(
                stat ->
                    numbers(stat.substring(stat.lastIndexOf(')') + 1), FIRST_PROCESS_TIME, 4)
                        .stream())
            .mapToLong(Long::longValue)
            .sum();
    return new ProcessorTimes(
        IntStream.range(0, times.size()).filter(i -> !IDLE.contains(i)).mapToLong(times::get).sum(),
        times.stream().mapToLong(Long::longValue).sum(),
        own,
        Math.max(0, lines.size() - 1));
  }

  /** What other work used since then. Empty conditions where no time was counted. */
  public Conditions since(ProcessorTimes before) {
    if (all <= before.all) {
      return Conditions.getDefaultInstance();
    }
    double ratio = (double) (busy - before.busy - (own - before.own)) / (all - before.all);
    return Conditions.newBuilder()
        .setHostProcessors(processors)
        .setHostLoadRatio(Math.round(Doubles.constrainToRange(ratio, 0, 1) * 1000) / 1000.0)
        .build();
  }

  private static List<Long> numbers(String line, int first, int count) {
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToStream(line)
        .skip(first)
        .limit(count)
        .map(word -> requireNonNullElse(Longs.tryParse(word), 0L))
        .toList();
  }
}
