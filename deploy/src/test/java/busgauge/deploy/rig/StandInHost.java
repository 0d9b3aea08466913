package busgauge.deploy.rig;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A simulated machine for the real agent: a constructed sysfs, and the drivers in
 * src/test/resources/stand-ins.
 */
public final class StandInHost {
  public static final int NVIDIA = 0x10de;
  public static final int AMD = 0x1002;
  public static final int INTEL = 0x8086;

  private final Path folder;
  private final int vendor;

  public StandInHost(Path folder, int vendor) throws IOException {
    this.folder = folder;
    this.vendor = vendor;
    write("vendor", vendor);
    write("vendors/stand-in.icd", folder.resolve("opencl.so"));
    Files.createDirectories(folder.resolve("proc"));
    for (String part : List.of("opencl", "nvidia")) {
      Child.run(
              "cc",
              "-O2",
              "-shared",
              "-fPIC",
              "-o",
              folder.resolve(part + ".so"),
              "src/test/resources/stand-ins/" + part + ".c")
          .expect(0);
    }
    for (String name : List.of("libcuda.so.1", "libnvidia-ml.so.1")) {
      Files.createSymbolicLink(folder.resolve(name), folder.resolve("nvidia.so"));
    }
  }

  public void write(String file, Object text) throws IOException {
    Files.createDirectories(folder.resolve(file).getParent());
    Files.writeString(folder.resolve(file), text + "\n");
  }

  /**
   * Adds a card below these bridges, the root port first, or moves it there. Every link is Gen1 x4.
   */
  public void plug(String... path) throws IOException {
    Path device = folder.resolve("sys/devices/pci");
    for (String address : path) {
      boolean card = address.equals(path[path.length - 1]);
      device = Files.createDirectories(device.resolve(address));
      Path link = Files.createDirectories(folder.resolve("sys/bus/pci/devices")).resolve(address);
      Files.deleteIfExists(link);
      Files.createSymbolicLink(link, device);
      set(address, "vendor", String.format("0x%04x", card ? vendor : 0x1000));
      set(address, "device", "0x1234");
      set(
          address,
          "uevent",
          "DRIVER=" + (vendor == NVIDIA ? "nvidia" : vendor == AMD ? "amdgpu" : "xe"));
      set(address, "class", card ? "0x030200" : "0x060400");
      set(address, "max_link_speed", card ? "2.5 GT/s PCIe" : "5.0 GT/s PCIe");
      set(address, "current_link_speed", "2.5 GT/s PCIe");
      set(address, "max_link_width", 4);
      set(address, "current_link_width", 4);
    }
    write("proc/driver/nvidia/gpus/" + path[path.length - 1] + "/information", "");
    // The lower end of each link is what holds it at Gen1.
    for (int i = 1; i < path.length; i += 2) {
      set(path[i], "max_link_speed", "2.5 GT/s PCIe");
    }
  }

  public void set(String address, String file, Object value) throws IOException {
    write("sys/bus/pci/devices/" + address + "/" + file, value);
  }

  public Result agent(Object... arguments) throws IOException {
    return start(arguments).finish();
  }

  /**
   * It has a lock file of its own, so that tests which run side by side do not wait for each other.
   */
  public Child start(Object... arguments) throws IOException {
    String options = "-XX:TieredStopAtLevel=1 -Dbusgauge.root=" + folder;
    return new Child(
        Map.of(
            "BUSGAUGE_LOCK_FILE",
            folder.resolve("lock").toString(),
            "BUSGAUGE_QUIET_WAIT",
            "1ms",
            "STAND_IN",
            folder.toString(),
            "OCL_ICD_VENDORS",
            folder.resolve("vendors").toString(),
            "LD_LIBRARY_PATH",
            folder.toString(),
            "BUSGAUGE_JAVA_OPTS",
            options,
            "BUSGAUGE_PROBE_JAVA_OPTS",
            options),
        Child.bin("busgauge-agent"),
        List.of(arguments));
  }
}
