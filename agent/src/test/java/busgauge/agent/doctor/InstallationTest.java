package busgauge.agent.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.probe.Inventory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallationTest {
  @TempDir Path root;

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text);
  }

  private String seen(boolean permitted) {
    return new Installation(root, root.resolve("vendors"), "", file -> permitted)
        .examine(Inventory.getDefaultInstance())
        .toString();
  }

  @Test
  void namesEachObstacleInTurn() throws IOException {
    String card = "sys/bus/pci/devices/0000:03:00.0/";
    write(card + "class", "0x030000\n");
    write(card + "vendor", "0x1002\n");
    assertThat(seen(false)).contains("no kernel driver is bound", "load amdgpu");
    write(card + "uevent", "DRIVER=amdgpu\n");
    write("dev/kfd", "");
    assertThat(seen(false)).contains("no permission to open", "dev/kfd", "render");
    assertThat(seen(true)).contains("no OpenCL driver (ICD) for it", "rocm-opencl");
    write("vendors/amd.icd", "libamdocl64.so\n");
    assertThat(seen(true))
        .contains(
            "none of the registered OpenCL drivers (ICDs) loads: libamdocl64.so",
            "does not list it");
  }
}
