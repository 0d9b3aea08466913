package busgauge.kernels.opencl;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_HOST_NV;
import static org.jocl.CL.CL_CONTEXT_PLATFORM;
import static org.jocl.CL.CL_DEVICE_IMAGE2D_MAX_HEIGHT;
import static org.jocl.CL.CL_DEVICE_IMAGE2D_MAX_WIDTH;
import static org.jocl.CL.CL_DEVICE_IMAGE_SUPPORT;
import static org.jocl.CL.CL_MEM_ALLOC_HOST_PTR;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_MEM_HOST_NO_ACCESS;
import static org.jocl.CL.CL_MEM_HOST_READ_ONLY;
import static org.jocl.CL.CL_MEM_HOST_WRITE_ONLY;
import static org.jocl.CL.CL_MEM_OBJECT_IMAGE2D;
import static org.jocl.CL.CL_MEM_READ_ONLY;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.CL_MEM_USE_HOST_PTR;
import static org.jocl.CL.CL_MEM_WRITE_ONLY;
import static org.jocl.CL.CL_RGBA;
import static org.jocl.CL.CL_UNSIGNED_INT8;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clCreateImage;
import static org.jocl.CL.clReleaseContext;
import static org.jocl.CL.clRetainContext;

import busgauge.format.Units;
import busgauge.probe.Access;
import busgauge.probe.BufferFlags;
import busgauge.v1.MemoryFlag;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import org.jocl.Pointer;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_image_desc;
import org.jocl.cl_image_format;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/**
 * An open card. It holds card memory until it is closed. Not thread-safe, but for {@link #build}.
 */
public final class Context implements Resource {
  private static final long MEM_USE_PERSISTENT_MEM_AMD = 1 << 6;
  private static final int PIXEL_BYTES = 4;
  private static final long WIDEST_IMAGE = 8192;

  private final Device device;
  private final cl_context handle;
  private long liveBytes;
  private long peakBytes;

  public Context(Device device) {
    this(device, create(List.of(device)));
  }

  private Context(Device device, cl_context handle) {
    this.device = device;
    this.handle = handle;
  }

  /**
   * One for each device, all of one platform. The buffers of any may be used in the queues of all.
   */
  public static List<Context> shared(List<Device> devices) {
    cl_context handle = create(devices);
    devices.stream().skip(1).forEach(unused -> clRetainContext(handle));
    return devices.stream().map(device -> new Context(device, handle)).toList();
  }

  private static cl_context create(List<Device> devices) {
    cl_context_properties properties = new cl_context_properties();
    properties.addProperty(CL_CONTEXT_PLATFORM, devices.get(0).platformId());
    return clCreateContext(
        properties,
        devices.size(),
        devices.stream().map(Device::id).toArray(cl_device_id[]::new),
        null,
        null,
        null);
  }

  public Device device() {
    return device;
  }

  cl_context handle() {
    return handle;
  }

  public long peakBytes() {
    return peakBytes;
  }

  public KernelProgram build(String source) {
    return new KernelProgram(this, source);
  }

  /** {@code host} is asked for memory only where a flag needs it. */
  public Memory buffer(BufferFlags flags, int sizeBytes, Supplier<ByteBuffer> host) {
    if (sizeBytes > device.card().getMaxAllocationBytes()) {
      throw new UnsupportedException(
          "the card allows no buffer above " + Units.size(device.card().getMaxAllocationBytes()));
    }
    long bits = 0;
    for (MemoryFlag flag : flags.getMemoryList()) {
      bits |= bits(flag);
    }
    for (Access access : flags.getAccessList()) {
      bits |= bits(access);
    }
    ByteBuffer backing =
        (bits & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) == 0 ? null : host.get();
    cl_mem buffer =
        flags.getMemoryList().contains(MEMORY_FLAG_HOST_NV)
            ? NvidiaHostBuffers.create(this, bits, sizeBytes)
            : clCreateBuffer(
                handle, bits, sizeBytes, backing == null ? null : Pointer.to(backing), null);
    return counted(buffer, sizeBytes, new long[0], backing);
  }

  /** An RGBA image of exactly this many bytes. */
  public Memory image(int sizeBytes) {
    Info info = device.info();
    if (info.number(CL_DEVICE_IMAGE_SUPPORT) == 0) {
      throw new UnsupportedException("the device has no images");
    }
    long pixels = sizeBytes / PIXEL_BYTES;
    long widest = Math.min(WIDEST_IMAGE, info.number(CL_DEVICE_IMAGE2D_MAX_WIDTH));
    long width =
        Math.min(
            Long.lowestOneBit(pixels),
            Long.highestOneBit(Math.min(widest, (long) Math.sqrt(2.0 * pixels))));
    if (sizeBytes % PIXEL_BYTES != 0
        || pixels / width > info.number(CL_DEVICE_IMAGE2D_MAX_HEIGHT)) {
      throw new UnsupportedException("no image of this device has exactly that size");
    }
    cl_image_format format = new cl_image_format();
    format.image_channel_order = CL_RGBA;
    format.image_channel_data_type = CL_UNSIGNED_INT8;
    cl_image_desc shape = new cl_image_desc();
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = width;
    shape.image_height = pixels / width;
    cl_mem image = clCreateImage(handle, CL_MEM_READ_WRITE, format, shape, null, null);
    return counted(image, sizeBytes, new long[] {width, pixels / width, 1}, null);
  }

  private Memory counted(
      cl_mem memory, int sizeBytes, long[] region, @Nullable ByteBuffer backing) {
    liveBytes += sizeBytes;
    peakBytes = Math.max(peakBytes, liveBytes);
    return new Memory(
        memory,
        sizeBytes,
        region,
        () -> {
          try {
            liveBytes -= sizeBytes;
          } finally {
            // JOCL keeps no reference to USE_HOST_PTR memory, and the driver needs it until now.
            Reference.reachabilityFence(backing);
          }
        });
  }

  private long bits(MemoryFlag flag) {
    return switch (flag) {
      case MEMORY_FLAG_ALLOC_HOST_PTR -> CL_MEM_ALLOC_HOST_PTR;
      case MEMORY_FLAG_USE_HOST_PTR -> CL_MEM_USE_HOST_PTR;
      case MEMORY_FLAG_COPY_HOST_PTR -> CL_MEM_COPY_HOST_PTR;
      case MEMORY_FLAG_PERSISTENT_AMD -> {
        // Other drivers, and ROCm, accept the bit and ignore it, which would pass a plain buffer
        // off as one.
        if (!device.card().getPlatform().contains("AMD")
            || device.card().getDriver().contains("HSA")) {
          throw new UnsupportedException(
              "only AMD's drivers other than ROCm have persistent memory");
        }
        yield MEM_USE_PERSISTENT_MEM_AMD;
      }
      case MEMORY_FLAG_NONE, MEMORY_FLAG_HOST_NV, MEMORY_FLAG_UNSPECIFIED, UNRECOGNIZED -> 0;
    };
  }

  private static long bits(Access access) {
    return switch (access) {
      case ACCESS_READ_ONLY -> CL_MEM_READ_ONLY;
      case ACCESS_WRITE_ONLY -> CL_MEM_WRITE_ONLY;
      case ACCESS_HOST_READ_ONLY -> CL_MEM_HOST_READ_ONLY;
      case ACCESS_HOST_WRITE_ONLY -> CL_MEM_HOST_WRITE_ONLY;
      case ACCESS_HOST_NO_ACCESS -> CL_MEM_HOST_NO_ACCESS;
      case ACCESS_READ_WRITE -> CL_MEM_READ_WRITE;
      default -> 0;
    };
  }

  @Override
  public void close() {
    clReleaseContext(handle);
  }
}
