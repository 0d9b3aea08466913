package busgauge.agent.idle;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.agent.probe.HostLock;
import busgauge.format.FindingText;
import busgauge.io.KernelFiles;
import com.google.common.base.Strings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.OptionalLong;

/**
 * A time until which no busgauge process on the host may touch a card. It is kept in a file beside
 * the host's lock, so it reaches those of every user.
 */
public record HoldOff(Path lockFile, Clock clock) {
  /** A time further ahead comes from a clock that has since been set back, and is ignored. */
  public static final Duration LONGEST = Duration.ofDays(1);

  /** Never shortens one that is in force. */
  public void extend(Duration time) throws IOException {
    try (FileChannel channel = HostLock.openShared(file())) {
      long until = Math.max(clock.millis() + time.toMillis(), untilMillis().orElse(0));
      // One write of a fixed length, so that a reader never sees a part of it.
      channel.write(
          ByteBuffer.wrap(Strings.padEnd(String.valueOf(until), 20, ' ').getBytes(UTF_8)), 0);
    }
  }

  /** A check for which every card is busy while this lasts. */
  public UsageCheck over(UsageCheck check) {
    return (card, moment, probePid) -> {
      OptionalLong until = untilMillis();
      return until.isPresent()
          ? Usage.busy(
              "'busgauge-agent yield' holds off runs until "
                  + FindingText.time(until.getAsLong() / 1000 * 1000))
          : check.usage(card, moment, probePid);
    };
  }

  private OptionalLong untilMillis() {
    long now = clock.millis();
    // Any user can make this file, and reading a pipe would never end.
    return !Files.isRegularFile(file(), LinkOption.NOFOLLOW_LINKS)
        ? OptionalLong.empty()
        : KernelFiles.number(file()).stream()
            .filter(until -> until > now && until <= now + LONGEST.toMillis())
            .findFirst();
  }

  private Path file() {
    return lockFile.resolveSibling(lockFile.getFileName() + ".yield");
  }
}
