package busgauge.kernels.nvidia;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** NVIDIA's management library, loaded and started. It takes nothing from a card. Thread-safe. */
public final class Nvml {
  static final int SUCCESS = 0;
  private static final int NO_SUCH_FUNCTION = -1;

  private final NativeLibrary library;

  private Nvml(NativeLibrary library) {
    this.library = library;
  }

  /** Empty where the library is missing, or does not match the running driver. */
  public static Optional<Nvml> load(String name) {
    try {
      Nvml nvml = new Nvml(NativeLibrary.getInstance(name));
      return nvml.call("nvmlInit_v2") == SUCCESS ? Optional.of(nvml) : Optional.empty();
    } catch (UnsatisfiedLinkError e) {
      return Optional.empty();
    }
  }

  /** Empty for a card that is not NVIDIA's. */
  public Optional<NvmlCard> card(String pci) {
    Pointer[] handle = new Pointer[1];
    return call("nvmlDeviceGetHandleByPciBusId_v2", pci, handle) == SUCCESS
        ? Optional.of(new NvmlCard(this, handle[0]))
        : Optional.empty();
  }

  /** Those that this process may see. */
  public List<NvmlCard> cards() {
    int[] count = new int[1];
    List<NvmlCard> cards = new ArrayList<>();
    if (call("nvmlDeviceGetCount_v2", count) == SUCCESS) {
      for (int i = 0; i < count[0]; i++) {
        Pointer[] handle = new Pointer[1];
        if (call("nvmlDeviceGetHandleByIndex_v2", i, handle) == SUCCESS) {
          cards.add(new NvmlCard(this, handle[0]));
        }
      }
    }
    return cards;
  }

  /** NVML's status. A function that an older driver lacks is a failure like any other. */
  int call(String function, Object... arguments) {
    try {
      return library.getFunction(function).invokeInt(arguments);
    } catch (UnsatisfiedLinkError e) {
      return NO_SUCH_FUNCTION;
    }
  }
}
