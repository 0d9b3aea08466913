package busgauge.io;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;

/** Replaces a file in one step, so that no reader and no crash ever sees a part of it. */
public final class AtomicFile {
  /** How the name of a file ends that a crash left unfinished. */
  public static final String UNFINISHED = ".tmp";

  /** Who may read the file. It has this mode before it has any content. */
  public enum Readers {
    OWNER("rw-------"),
    EVERYONE("rw-r--r--");

    private final String mode;

    Readers(String mode) {
      this.mode = mode;
    }
  }

  private AtomicFile() {}

  /** On return the new content survives a power cut. */
  public static void write(Path file, byte[] content, Readers readers) throws IOException {
    Path folder = file.toAbsolutePath().resolveSibling(".");
    Path unfinished = Files.createTempFile(folder, ".busgauge", UNFINISHED);
    try {
      Files.setPosixFilePermissions(unfinished, PosixFilePermissions.fromString(readers.mode));
      Files.write(unfinished, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(unfinished);
    }
    try (FileChannel directory = FileChannel.open(folder)) {
      directory.force(true);
    }
  }
}
