package busgauge.kernels.opencl;

import busgauge.io.KernelFiles;
import com.sun.jna.NativeLibrary;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Why OpenCL's libraries do not load. JOCL and the loader keep the linker's words to themselves, so
 * the linker is asked again.
 */
public final class LoaderErrors {
  private LoaderErrors() {}

  public static String ofLoader() {
    return of("libOpenCL.so.1").orElse("libOpenCL.so.1 loads, but lacks functions of OpenCL 1.2");
  }

  /** One for each registered driver that does not load. */
  public static List<String> ofDrivers() {
    Path vendors = Path.of(System.getenv().getOrDefault("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"));
    return Stream.concat(Stream.of(vendors), KernelFiles.list(vendors).stream())
        .filter(file -> file.toString().endsWith(".icd"))
        .flatMap(file -> of(KernelFiles.text(file)).stream())
        .toList();
  }

  private static Optional<String> of(String library) {
    try {
      NativeLibrary.getInstance(library);
      return Optional.empty();
    } catch (UnsatisfiedLinkError e) {
      // JNA's first line only names the library.
      return String.valueOf(e.getMessage()).lines().skip(1).findFirst();
    }
  }
}
