package busgauge.kernels.opencl;

import static org.jocl.CL.CL_KERNEL_WORK_GROUP_SIZE;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clGetKernelWorkGroupInfo;
import static org.jocl.CL.clReleaseKernel;
import static org.jocl.CL.clReleaseProgram;

import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** Compiled OpenCL C. */
public final class KernelProgram implements Resource {
  private static final long PREFERRED_GROUP = 256;

  /** One entry point, with the work-group size to launch it in. */
  public record Kernel(String name, cl_kernel handle, long groupSize) {}

  private final Scope scope = new Scope();
  private final cl_program handle;
  private final cl_device_id device;

  KernelProgram(Context context, String source) {
    device = context.device().id();
    handle = clCreateProgramWithSource(context.handle(), 1, new String[] {source}, null, null);
    scope.own(() -> clReleaseProgram(handle));
    clBuildProgram(handle, 1, new cl_device_id[] {device}, "-cl-std=CL1.2", null, null);
  }

  public Kernel kernel(String name) {
    cl_kernel kernel = clCreateKernel(handle, name, null);
    scope.own(() -> clReleaseKernel(kernel));
    Info info =
        (query, size, value, returned) ->
            clGetKernelWorkGroupInfo(kernel, device, query, size, value, returned);
    return new Kernel(
        name,
        kernel,
        Math.max(1, Math.min(PREFERRED_GROUP, info.number(CL_KERNEL_WORK_GROUP_SIZE))));
  }

  @Override
  public void close() {
    scope.close();
  }
}
