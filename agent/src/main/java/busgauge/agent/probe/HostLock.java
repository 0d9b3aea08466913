package busgauge.agent.probe;

import busgauge.format.Units;
import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Lets one busgauge process on the host measure at a time, whichever user runs it.
 *
 * <p>A process that is suspended, as by Ctrl-Z, keeps its file locks. So the file has several
 * slots. A holder locks one of them, and keeps writing the time into it. Others wait only for a
 * holder whose time moves on.
 */
public final class HostLock implements AutoCloseable {
  private static final int SLOTS = 16;

  /**
   * A slot has the time by {@link System#nanoTime}, which all processes share, and the holder's
   * process id.
   */
  private static final int SLOT_BYTES = 2 * Long.BYTES;

  private static final Duration POLL = Duration.ofMillis(20);
  private static final Duration BEAT = Duration.ofMillis(250);
  private static final Duration SUSPENDED_AFTER = Duration.ofSeconds(5);

  private final FileChannel channel;
  private final FileLock own;
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile long beatNanos;
  private volatile boolean lapsed;

  private HostLock(FileChannel channel, FileLock own) {
    this.channel = channel;
    this.own = own;
  }

  /** Calls {@code waiting} once if another holds the lock. */
  public static HostLock acquire(Path file, Duration longestWait, Runnable waiting)
      throws IOException {
    FileChannel channel = openShared(file);
    Stopwatch waited = Stopwatch.createStarted();
    try {
      for (boolean first = true; ; first = false) {
        Optional<HostLock> lock = attempt(channel);
        if (lock.isPresent()) {
          Thread beating = new Thread(lock.get()::beatUntilClosed, "lock");
          beating.setDaemon(true);
          beating.start();
          return lock.get();
        }
        if (first) {
          waiting.run();
        } else if (waited.elapsed().compareTo(longestWait) > 0) {
          throw new IOException(
              "another process has held " + file + " for " + Units.duration(longestWait));
        }
        // At random, so that two which gave way to each other do not meet again.
        Uninterruptibles.sleepUninterruptibly(
            POLL.plusMillis(ThreadLocalRandom.current().nextInt(20)));
      }
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  /**
   * It writes its own slot before it reads the others, so of two that try at once, at least one
   * sees the other.
   */
  private static Optional<HostLock> attempt(FileChannel channel) throws IOException {
    for (int slot = 0; slot < SLOTS; slot++) {
      FileLock own = channel.tryLock((long) slot * SLOT_BYTES, SLOT_BYTES, false);
      if (own != null) {
        HostLock lock = new HostLock(channel, own);
        lock.beat();
        if (lock.othersAreSuspended()) {
          return Optional.of(lock);
        }
        own.release();
        break;
      }
    }
    return Optional.empty();
  }

  /** Also ends the probes of those that are, which frees their cards. */
  private boolean othersAreSuspended() throws IOException {
    for (long at = 0; at < SLOTS * SLOT_BYTES; at += SLOT_BYTES) {
      try (FileLock free = at == own.position() ? null : channel.tryLock(at, SLOT_BYTES, false)) {
        if (at != own.position() && free == null) {
          ByteBuffer slot = ByteBuffer.allocate(SLOT_BYTES);
          channel.read(slot, at);
          if (System.nanoTime() - slot.getLong(0) < SUSPENDED_AFTER.toNanos()) {
            return false;
          }
          endProbesOf(slot.getLong(Long.BYTES));
        }
      }
    }
    return true;
  }

  /** Any user can write the file, so nothing but a probe is ever killed. */
  private static void endProbesOf(long pid) {
    ProcessHandle.of(pid).stream()
        .flatMap(ProcessHandle::children)
        .filter(
            child -> child.info().commandLine().orElse("").contains(" busgauge.kernels.ProbeMain"))
        .forEach(ProcessHandle::destroyForcibly);
  }

  private void beat() throws IOException {
    beatNanos = System.nanoTime();
    channel.write(
        ByteBuffer.allocate(SLOT_BYTES)
            .putLong(beatNanos)
            .putLong(ProcessHandle.current().pid())
            .flip(),
        own.position());
  }

  private void beatUntilClosed() {
    try {
      while (!Uninterruptibles.awaitUninterruptibly(closed, BEAT) && !lapsed()) {
        beat();
      }
    } catch (IOException e) {
      lapsed = true;
    }
  }

  /**
   * Whether this process was suspended for so long that another may have taken over. It must then
   * measure no more.
   */
  public boolean lapsed() {
    return lapsed || System.nanoTime() - beatNanos >= SUSPENDED_AFTER.toNanos();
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
    closed.countDown();
    channel.close();
  }

  public boolean isOpen() {
    return channel.isOpen();
  }
}
