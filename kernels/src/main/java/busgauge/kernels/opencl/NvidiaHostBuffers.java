package busgauge.kernels.opencl;

import static org.jocl.CL.CL_DEVICE_EXTENSIONS;

import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import java.lang.reflect.Field;
import org.jocl.NativePointerObject;
import org.jocl.cl_mem;

/** Calls clCreateBufferNV, which JOCL does not bind, for buffers that stay in host memory. */
final class NvidiaHostBuffers {
  private static final long MEM_LOCATION_HOST_NV = 1;

  private NvidiaHostBuffers() {}

  static cl_mem create(Context context, long flags, int sizeBytes) {
    if (!context.device().info().text(CL_DEVICE_EXTENSIONS).contains("cl_nv_create_buffer")) {
      throw new UnsupportedException("only NVIDIA's driver has clCreateBufferNV");
    }
    IntByReference status = new IntByReference();
    Pointer buffer =
        Extensions.function(context.device(), "clCreateBufferNV")
            .invokePointer(
                new Object[] {
                  Extensions.pointer(context.handle()),
                  flags,
                  MEM_LOCATION_HOST_NV,
                  (long) sizeBytes,
                  null,
                  status
                });
    Extensions.check(status.getValue());
    return adopt(Pointer.nativeValue(buffer));
  }

  private static cl_mem adopt(long handle) {
    try {
      cl_mem memory = new cl_mem();
      Field field = NativePointerObject.class.getDeclaredField("nativePointer");
      field.setAccessible(true);
      field.setLong(memory, handle);
      return memory;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this JOCL cannot adopt a native buffer", e);
    }
  }
}
