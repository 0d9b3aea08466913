package busgauge.deploy.rig;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/**
 * A real file system that a test can fill. Mounting it takes root; without that the test is
 * skipped.
 */
public record SmallDisk(Path folder) implements AutoCloseable {
  public static SmallDisk at(Path folder) throws IOException {
    Result mount =
        Child.run(
            "mount",
            "-t",
            "tmpfs",
            "-o",
            "size=32m",
            "busgauge-test",
            Files.createDirectories(folder));
    Assumptions.assumeTrue(mount.status() == 0, mount.err());
    return new SmallDisk(folder);
  }

  public void fill() throws IOException {
    assertThat(Child.run("cp", "/dev/zero", folder.resolve("filler")).err())
        .contains("No space left");
  }

  public void free() throws IOException {
    Files.delete(folder.resolve("filler"));
  }

  @Override
  public void close() throws IOException {
    Child.run("umount", "--lazy", folder).expect(0);
  }
}
