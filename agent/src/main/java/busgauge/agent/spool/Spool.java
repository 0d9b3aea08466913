package busgauge.agent.spool;

import busgauge.cli.CommandFailure;
import busgauge.format.Units;
import busgauge.io.AtomicFile;
import busgauge.io.KernelFiles;
import busgauge.v1.Run;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The runs that the collector has not acknowledged, one file each, oldest first. A run leaves by
 * being acknowledged, or else is counted as dropped. Thread-safe.
 */
public final class Spool implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Spool.class.getName());
  private static final Pattern NAME = Pattern.compile("(\\d{16})\\.run");
  private static final int BLOCK_BYTES = 4096;
  private static final int MOST_SET_ASIDE = 1000;

  /** A spooled run and its place in the order. */
  public record Entry(long sequence, Run run) {}

  private final Path folder;
  private final Path setAside;
  private final Incoming incoming;
  private final long limitBytes;
  private final FileChannel lock;
  private final DropCount dropped;
  private final NavigableMap<Long, Long> diskBytes = new TreeMap<>();
  private long totalBytes;
  private long lastSequence;

  /** Fails if the folder cannot be written, or another agent has it. */
  public Spool(Path state, long limitBytes) throws IOException {
    this.limitBytes = limitBytes;
    folder = Files.createDirectories(state.resolve("spool"));
    setAside = state.resolve("rejected");
    incoming = new Incoming(state);
    if (!Files.isWritable(folder)) {
      throw new AccessDeniedException(folder.toString());
    }
    lock =
        FileChannel.open(
            state.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      throw new IOException("another agent is using it");
    }
    dropped = new DropCount(state.resolve("dropped"));
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
      for (Path file : files) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        if (name.matches()) {
          remember(Long.parseLong(name.group(1)), Files.size(file));
        } else if (file.toString().endsWith(AtomicFile.UNFINISHED)) {
          Files.delete(file);
        }
      }
    }
  }

  /** Drops the oldest runs to keep within the limit, and this one if it cannot be written. */
  public synchronized void add(Run run) {
    takeIncoming();
    byte[] content = SpoolFile.encode(run);
    try {
      AtomicFile.write(file(lastSequence + 1), content, AtomicFile.Readers.EVERYONE);
    } catch (IOException e) {
      LOG.severe("dropped a run, which cannot be spooled: " + CommandFailure.reason(e));
      dropped.increment();
      return;
    }
    remember(lastSequence + 1, content.length);
    keepWithinLimit();
  }

  /** Moves in the runs that {@code check} has left. Returns whether there were any. */
  @CanIgnoreReturnValue
  public synchronized boolean takeIncoming() {
    long before = lastSequence;
    try {
      for (Path file : incoming.waiting()) {
        long bytes = Files.size(file);
        Files.move(file, file(lastSequence + 1), StandardCopyOption.ATOMIC_MOVE);
        remember(lastSequence + 1, bytes);
      }
    } catch (IOException e) {
      LOG.fine(() -> "cannot take in a run of 'check': " + CommandFailure.reason(e));
    }
    keepWithinLimit();
    return lastSequence > before;
  }

  private void keepWithinLimit() {
    while (totalBytes > limitBytes && diskBytes.size() > 1) {
      LOG.warning(
          "dropped the oldest run, since the spool is at its limit of " + Units.size(limitBytes));
      dropped.increment();
      remove(diskBytes.firstKey());
    }
  }

  /** The oldest run after the given place. A damaged file is set aside on the way. */
  public synchronized Optional<Entry> after(long sequence) {
    for (Long next = diskBytes.higherKey(sequence);
        next != null;
        next = diskBytes.higherKey(next)) {
      try {
        return Optional.of(new Entry(next, SpoolFile.read(file(next))));
      } catch (SpoolFile.DamagedException
          | InvalidProtocolBufferException
          | NoSuchFileException e) {
        reject(next, "is damaged: " + CommandFailure.reason(e));
      } catch (IOException e) {
        LOG.warning("cannot read " + file(next) + " for now: " + CommandFailure.reason(e));
      }
    }
    return Optional.empty();
  }

  /** Should the file outlive this, the collector knows the run by its id when it comes again. */
  public synchronized void remove(long sequence) {
    Long bytes = diskBytes.remove(sequence);
    totalBytes -= bytes == null ? 0 : bytes;
    try {
      Files.deleteIfExists(file(sequence));
    } catch (IOException e) {
      LOG.warning("cannot delete a spooled run: " + CommandFailure.reason(e));
    }
  }

  /** Counts a run that can never be stored as dropped, and keeps its file for a person to see. */
  public synchronized void reject(long sequence, String why) {
    LOG.warning("the run in " + file(sequence) + " " + why + "; moving it to " + setAside);
    dropped.increment();
    try {
      if (KernelFiles.list(Files.createDirectories(setAside)).size() < MOST_SET_ASIDE) {
        Files.move(file(sequence), setAside.resolve(UUID.randomUUID() + ".run"));
      }
    } catch (IOException e) {
      LOG.warning("cannot keep it: " + CommandFailure.reason(e));
    }
    remove(sequence);
  }

  public synchronized int size() {
    return diskBytes.size();
  }

  public synchronized long dropped() {
    return dropped.get();
  }

  private void remember(long sequence, long bytes) {
    long blocks = (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
    diskBytes.put(sequence, blocks);
    totalBytes += blocks;
    lastSequence = Math.max(lastSequence, sequence);
  }

  private Path file(long sequence) {
    return folder.resolve(String.format(Locale.ROOT, "%016d.run", sequence));
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
