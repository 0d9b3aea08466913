package busgauge.agent.probe;

import busgauge.format.Units;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;

/** Lets one busgauge process on the host measure at a time, whichever user runs it. */
public final class HostLock implements AutoCloseable {

  private static final Duration POLL = Duration.ofMillis(20);

  private final FileChannel channel;

  private HostLock(FileChannel channel) {
    this.channel = channel;
  }

  /** Calls {@code waiting} once if another holds the lock. */
  public static HostLock acquire(Path file, Duration longestWait, Runnable waiting)
      throws IOException {
    FileChannel channel = openShared(file);
    try {
      for (long polls = 0; channel.tryLock() == null; polls++) {
        if (polls == 0) {
          waiting.run();
        } else if (polls > longestWait.dividedBy(POLL)) {
          throw new IOException(
              "another process has held " + file + " for " + Units.duration(longestWait));
        }
        Uninterruptibles.sleepUninterruptibly(POLL);
      }
    } catch (IOException e) {
      channel.close();
      throw e;
    }
    return new HostLock(channel);
  }

  /** Opens a file for writing that every user may write, and makes it if need be. */
  public static FileChannel openShared(Path file) throws IOException {
    try {
      Files.createFile(file);
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw-rw-"));
    } catch (FileAlreadyExistsException expected) {
      // Opened below without CREATE, which Linux refuses on another user's file in a sticky folder.
    }
    // With READ too, so that a pipe of that name cannot block the opening.
    return FileChannel.open(
        file, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
