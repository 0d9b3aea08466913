package busgauge.agent.check;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import busgauge.agent.measure.DriverStamp;
import busgauge.cli.CommandFailure;
import busgauge.io.AtomicFile;
import busgauge.io.KernelFiles;
import busgauge.model.Pcie;
import busgauge.v1.Expectation;
import busgauge.v1.Run;
import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.logging.Logger;

/**
 * When each card last passed, by {@code check} or by the service. A reboot or a new driver voids it
 * all. Hold the host's lock to change it.
 */
public record PassedCards(Path state, Path root, Clock clock) {
  private static final Logger LOG = Logger.getLogger(PassedCards.class.getName());

  /** Zero for a card that has not. Empty where nothing is known. */
  private Map<String, Long> read() {
    List<String> lines = KernelFiles.text(file()).lines().toList();
    Map<String, Long> times = new TreeMap<>();
    if (!lines.isEmpty() && lines.get(0).equals(setup())) {
      lines.stream()
          .skip(1)
          .map(line -> Splitter.on(' ').splitToList(line))
          .forEach(
              words ->
                  times.put(
                      words.get(0),
                      requireNonNullElse(Longs.tryParse(words.get(words.size() - 1)), 0L)));
    }
    return times;
  }

  /** For each card that is known: whether it passed within that time. */
  public Map<String, Boolean> within(Duration age) {
    return Maps.transformValues(
        read(), time -> time <= clock.millis() && clock.millis() - time < age.toMillis());
  }

  public void note(List<Run> runs, Function<String, Expectation> expectations) {
    Map<String, Long> times = read();
    for (Run run : runs) {
      String pci = run.getCard().getPci();
      times.remove(Pcie.NO_CARD);

      if (run.getStatus() == RUN_STATUS_BUSY) {
        times.putIfAbsent(pci, 0L);
      } else {
        times.put(
            pci,
            RunFaults.fault(run, expectations.apply(pci))
                    .or(() -> RunFaults.doubt(run, expectations.apply(pci)))
                    .isEmpty()
                ? run.getTimeUnixMillis()
                : 0);
      }
    }
    try {
      AtomicFile.write(
          file(),
          (setup() + "\n" + Joiner.on('\n').withKeyValueSeparator(' ').join(times) + "\n")
              .getBytes(UTF_8),
          AtomicFile.Readers.EVERYONE);
    } catch (IOException e) {
      LOG.fine(() -> "cannot write " + file() + ": " + CommandFailure.reason(e));
    }
  }

  private String setup() {
    return Hashing.murmur3_128()
        .hashString(
            KernelFiles.text(root.resolve("proc/sys/kernel/random/boot_id"))
                + new DriverStamp(root).get(),
            UTF_8)
        .toString();
  }

  private Path file() {
    return state.resolve("passed");
  }
}
