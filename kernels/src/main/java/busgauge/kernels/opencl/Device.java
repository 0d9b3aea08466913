package busgauge.kernels.opencl;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static org.jocl.CL.CL_DEVICE_HOST_UNIFIED_MEMORY;
import static org.jocl.CL.CL_DEVICE_MAX_COMPUTE_UNITS;
import static org.jocl.CL.clGetDeviceInfo;

import busgauge.v1.Card;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** One OpenCL device. Holding it takes nothing from the card. */
public record Device(cl_platform_id platformId, cl_device_id id, Card card) {
  Info info() {
    return info(id);
  }

  static Info info(cl_device_id id) {
    return (name, size, value, returned) -> clGetDeviceInfo(id, name, size, value, returned);
  }

  Device at(String address) {
    return new Device(platformId, id, card.toBuilder().setPci(address).build());
  }

  @SuppressWarnings("deprecation") // OpenCL 2.0 dropped the query and put nothing in its place.
  public boolean sharesHostMemory() {
    return card.getType() == DEVICE_TYPE_CPU || info().number(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  }

  public long computeUnits() {
    return info().number(CL_DEVICE_MAX_COMPUTE_UNITS);
  }
}
