package busgauge.io;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;

/** Files that other users must not read. */
public final class PrivateFiles {
  private PrivateFiles() {}

  /** The group may read it, which is how a service's user is given a file of root's. */
  public static void check(Path file) throws IOException {
    if (Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ)) {
      throw new IOException("every user can read " + file + "; chmod 600 it");
    }
  }

  /** It is private from its first byte, appears whole, and survives a power cut. */
  public static void write(Path file, String content) throws IOException {
    Path folder = file.toAbsolutePath().resolveSibling(".");
    Path unfinished = Files.createTempFile(folder, ".secret", ".tmp");
    try {
      Files.writeString(unfinished, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(unfinished);
    }
    try (FileChannel directory = FileChannel.open(folder)) {
      directory.force(true);
    }
  }
}
