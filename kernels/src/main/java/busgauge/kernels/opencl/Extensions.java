package busgauge.kernels.opencl;

import static org.jocl.CL.CL_SUCCESS;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.NativePointerObject;

/** Calls makers' own OpenCL functions, which JOCL does not bind. */
final class Extensions {
  private Extensions() {}

  static Function function(Device device, String name) {
    Pointer entry =
        NativeLibrary.getInstance("libOpenCL.so.1")
            .getFunction("clGetExtensionFunctionAddressForPlatform")
            .invokePointer(new Object[] {pointer(device.platformId()), name});
    if (entry == null) {
      throw new UnsupportedException("the driver has no " + name);
    }
    return Function.getFunction(entry);
  }

  static Pointer pointer(NativePointerObject object) {
    return new Pointer(object.getNativePointer());
  }

  static void check(int status) {
    if (status != CL_SUCCESS) {
      throw new CLException(CL.stringFor_errorCode(status), status);
    }
  }
}
