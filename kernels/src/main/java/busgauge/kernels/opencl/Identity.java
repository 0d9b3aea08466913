package busgauge.kernels.opencl;

import static busgauge.v1.DeviceType.DEVICE_TYPE_ACCELERATOR;
import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static busgauge.v1.DeviceType.DEVICE_TYPE_GPU;
import static org.jocl.CL.CL_DEVICE_EXTENSIONS;
import static org.jocl.CL.CL_DEVICE_GLOBAL_MEM_SIZE;
import static org.jocl.CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE;
import static org.jocl.CL.CL_DEVICE_NAME;
import static org.jocl.CL.CL_DEVICE_TYPE;
import static org.jocl.CL.CL_DEVICE_TYPE_CPU;
import static org.jocl.CL.CL_DEVICE_TYPE_GPU;
import static org.jocl.CL.CL_DEVICE_VENDOR_ID;
import static org.jocl.CL.CL_DRIVER_VERSION;

import busgauge.v1.Card;
import busgauge.v1.DeviceType;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.UUID;

/** Reads who a device is from whichever extensions its driver has. */
final class Identity {
  static final int NVIDIA = 0x10de;
  private static final int INTEL = 0x8086;

  private static final int PCI_BUS_INFO_KHR = 0x410F;
  private static final int UUID_KHR = 0x106A;
  private static final int TOPOLOGY_AMD = 0x4037;
  private static final int BOARD_NAME_AMD = 0x4038;
  private static final int PCI_BUS_ID_NV = 0x4008;
  private static final int PCI_SLOT_ID_NV = 0x4009;
  private static final int PCI_DOMAIN_ID_NV = 0x400A;

  private Identity() {}

  /** Its address is empty where the driver gives none. */
  static Card read(Info device, String platform) {
    String extensions = device.text(CL_DEVICE_EXTENSIONS);
    int vendor = (int) device.number(CL_DEVICE_VENDOR_ID);
    String board =
        extensions.contains("cl_amd_device_attribute_query") ? device.text(BOARD_NAME_AMD) : "";
    DeviceType type = type(device.number(CL_DEVICE_TYPE));
    return Card.newBuilder()
        .setPci(type == DEVICE_TYPE_CPU ? "" : address(device, extensions).orElse(""))
        .setUuid(
            extensions.contains("cl_khr_device_uuid") && !uuidIsAnAddress(vendor, platform)
                ? uuid(device, vendor)
                : "")
        .setName(board.isEmpty() ? device.text(CL_DEVICE_NAME) : board)
        .setDriver(device.text(CL_DRIVER_VERSION))
        .setPlatform(platform)
        .setVendorId(vendor)
        .setType(type)
        .setMemoryBytes(device.number(CL_DEVICE_GLOBAL_MEM_SIZE))
        .setMaxAllocationBytes(device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE))
        .build();
  }

  /** Intel's and Mesa's are made from the PCI address, so like hosts have the same ones. */
  private static boolean uuidIsAnAddress(int vendor, String platform) {
    return vendor == INTEL || platform.equals("rusticl");
  }

  static boolean lacksDomain(Info device) {
    String extensions = device.text(CL_DEVICE_EXTENSIONS);
    return extensions.contains("cl_amd_device_attribute_query")
        && !extensions.contains("cl_khr_pci_bus_info")
        && type(device.number(CL_DEVICE_TYPE)) != DEVICE_TYPE_CPU;
  }

  private static DeviceType type(long bits) {
    if ((bits & CL_DEVICE_TYPE_GPU) != 0) {
      return DEVICE_TYPE_GPU;
    }
    return (bits & CL_DEVICE_TYPE_CPU) != 0 ? DEVICE_TYPE_CPU : DEVICE_TYPE_ACCELERATOR;
  }

  private static Optional<String> address(Info device, String extensions) {
    if (extensions.contains("cl_khr_pci_bus_info")) {
      return device
          .bytes(PCI_BUS_INFO_KHR)
          .map(bus -> address(bus.getInt(), bus.getInt(), bus.getInt(), bus.getInt()));
    }
    if (extensions.contains("cl_amd_device_attribute_query")) {
      return device
          .bytes(TOPOLOGY_AMD)
          .map(bus -> address(0, bus.get(21) & 0xff, bus.get(22) & 0xff, bus.get(23) & 0xff));
    }
    if (extensions.contains("cl_nv_device_attribute_query")) {
      // The slot is the device number as it stands, not the device and function packed together.
      return Optional.of(
          address(
              device.number(PCI_DOMAIN_ID_NV),
              device.number(PCI_BUS_ID_NV),
              device.number(PCI_SLOT_ID_NV),
              0));
    }
    return Optional.empty();
  }

  private static String address(long domain, long bus, long device, long function) {
    return String.format("%04x:%02x:%02x.%x", domain, bus, device, function);
  }

  private static String uuid(Info device, int vendor) {
    return device
        .bytes(UUID_KHR)
        .map(bytes -> new UUID(bytes.order(ByteOrder.BIG_ENDIAN).getLong(), bytes.getLong()))
        .filter(uuid -> uuid.getMostSignificantBits() != 0 || uuid.getLeastSignificantBits() != 0)
        .map(uuid -> (vendor == NVIDIA ? "GPU-" : "") + uuid)
        .orElse("");
  }
}
