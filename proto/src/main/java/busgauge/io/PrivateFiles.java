package busgauge.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
}
