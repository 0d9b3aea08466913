package busgauge.kernels.host;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import java.nio.ByteBuffer;
import java.util.BitSet;

/** The calls into the C library that Java has no word for. */
public final class Libc {
  private static final NativeLibrary LIBC = NativeLibrary.getProcess();
  private static final Function MEMCPY = LIBC.getFunction("memcpy");

  private Libc() {}

  /** Java's own bulk copy goes through the cache, and is slower than a driver's staging. */
  public static void memcpy(ByteBuffer to, ByteBuffer from) {
    MEMCPY.invokeVoid(new Object[] {to, from, (long) Math.min(to.capacity(), from.capacity())});
  }

  /** Binds the calling thread, and those it starts. False where the cpuset allows none of them. */
  static boolean bindTo(BitSet cpus) {
    long[] mask = cpus.toLongArray();
    return LIBC.getFunction("sched_setaffinity")
            .invokeInt(new Object[] {0, (long) mask.length * Long.BYTES, mask})
        == 0;
  }

  /**
   * Ends the process now. Java's own halt first waits up to 0.3 s for threads that are in a driver.
   */
  public static void exit(int status) {
    LIBC.getFunction("_exit").invokeVoid(new Object[] {status});
  }
}
