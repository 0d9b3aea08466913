package busgauge.kernels.opencl;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static java.util.Comparator.comparing;
import static org.jocl.CL.CL_DEVICE_NOT_FOUND;
import static org.jocl.CL.CL_DEVICE_VERSION;
import static org.jocl.CL.CL_PLATFORM_NAME;
import static org.jocl.CL.CL_PLATFORM_VERSION;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clGetPlatformInfo;

import busgauge.model.Vocabulary;
import busgauge.v1.Card;
import com.google.common.base.Ascii;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** Every card on every platform, once each. The loader lists drivers only once in a process. */
public record Devices(List<Device> devices, List<String> platforms, List<String> errors) {
  private static final int PLATFORM_NOT_FOUND_KHR = -1001;
  private static final int LONGEST_VERSION = 120;

  /** JOCL's constant is -1, and Mesa refuses bits beyond the first 32. */
  private static final long ALL_TYPES = 0xFFFFFFFFL;

  /** Platforms that also drive cards which have a driver of their maker's. */
  private static final List<String> SECOND_CHOICE =
      List.of("Portable Computing Language", "rusticl", "Clover");

  /** Throws LinkageError where the machine has no OpenCL loader. */
  public static Devices discover(Path sysfs) {
    CL.setExceptionsEnabled(true);
    List<Device> found = new ArrayList<>();
    List<String> platforms = new ArrayList<>();
    List<String> errors = new ArrayList<>();
    for (cl_platform_id platform : platformIds()) {
      Info info =
          (name, size, value, returned) -> clGetPlatformInfo(platform, name, size, value, returned);
      String name = info.text(CL_PLATFORM_NAME);
      platforms.add(name);
      try {
        List<Device> own = new ArrayList<>();
        for (cl_device_id id : deviceIds(platform)) {
          Card card = Identity.read(Device.info(id), name);
          String version = Device.info(id).text(CL_DEVICE_VERSION);
          if (version.matches("OpenCL 1\\.[01]\\b.*")) {
            errors.add(
                name
                    + " offers "
                    + card.getName()
                    + " only as "
                    + version
                    + ", and busgauge needs OpenCL 1.2");
          } else {
            own.add(
                new Device(
                    platform,
                    id,
                    card.toBuilder()
                        .setRuntime(
                            Ascii.truncate(info.text(CL_PLATFORM_VERSION), LONGEST_VERSION, ""))
                        .build()));
          }
        }
        found.addAll(
            !own.isEmpty() && own.stream().allMatch(device -> Identity.lacksDomain(device.info()))
                ? AmdAddresses.complete(own, sysfs)
                : own);
      } catch (CLException e) {
        if (e.getStatus() != CL_DEVICE_NOT_FOUND) {
          errors.add(name + " cannot list its devices: " + e.getMessage());
        }
      }
    }
    return new Devices(onceEach(found), platforms, errors);
  }

  public Optional<Device> at(String pci) {
    return devices.stream().filter(device -> device.card().getPci().equals(pci)).findFirst();
  }

  /**
   * Keeps the maker's own driver for each card, and the first of its partitions, and numbers the
   * devices that have no address.
   */
  static List<Device> onceEach(List<Device> found) {
    Map<String, Device> byAddress = new TreeMap<>();
    List<Device> preferred = new ArrayList<>(found);
    preferred.sort(
        comparing((Device device) -> SECOND_CHOICE.indexOf(device.card().getPlatform()))
            .thenComparing(device -> device.card().getPlatform()));
    for (Device device : preferred) {
      Card card = device.card();
      if (!card.getPci().isEmpty()) {
        byAddress.putIfAbsent(card.getPci(), device);
      } else if (card.getType() == DEVICE_TYPE_CPU
          || byAddress.values().stream().noneMatch(kept -> drivesSameMake(kept.card(), card))) {
        String prefix = Vocabulary.DEVICE_TYPE.word(card.getType());
        String address =
            prefix + byAddress.keySet().stream().filter(key -> key.startsWith(prefix)).count();
        byAddress.put(address, device.at(address));
      }
    }
    return List.copyOf(byAddress.values());
  }

  private static boolean drivesSameMake(Card kept, Card other) {
    return kept.getVendorId() == other.getVendorId()
        && kept.getType() == other.getType()
        && !kept.getPlatform().equals(other.getPlatform());
  }

  private static cl_platform_id[] platformIds() {
    int[] count = new int[1];
    try {
      clGetPlatformIDs(0, null, count);
    } catch (CLException e) {
      if (e.getStatus() != PLATFORM_NOT_FOUND_KHR) {
        throw e;
      }
    }
    cl_platform_id[] ids = new cl_platform_id[count[0]];
    if (ids.length > 0) {
      clGetPlatformIDs(ids.length, ids, null);
    }
    return ids;
  }

  private static cl_device_id[] deviceIds(cl_platform_id platform) {
    int[] count = new int[1];
    clGetDeviceIDs(platform, ALL_TYPES, 0, null, count);
    cl_device_id[] ids = new cl_device_id[count[0]];
    if (ids.length > 0) {
      clGetDeviceIDs(platform, ALL_TYPES, ids.length, ids, null);
    }
    return ids;
  }
}
