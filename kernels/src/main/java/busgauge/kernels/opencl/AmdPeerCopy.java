package busgauge.kernels.opencl;

import static org.jocl.CL.CL_DEVICE_EXTENSIONS;

import com.google.common.primitives.Longs;
import com.sun.jna.Function;

/** AMD's copy between the buffers of two contexts. */
public final class AmdPeerCopy {
  private static final int PEER_COUNT = 0x4088;
  private static final int PEERS = 0x4089;

  private final Function copy;

  public AmdPeerCopy(Device device) {
    copy = Extensions.function(device, "clEnqueueCopyBufferP2PAMD");
  }

  public static boolean offeredBy(Device device) {
    return device.info().text(CL_DEVICE_EXTENSIONS).contains("cl_amd_copy_buffer_p2p");
  }

  /** Between other cards the driver stages the copy without a word. */
  public static boolean direct(Device from, Device to) {
    long[] peers = new long[(int) from.info().number(PEER_COUNT)];
    // This query refuses to be asked for its size first.
    if (peers.length > 0) {
      from.info().query(PEERS, (long) peers.length * Long.BYTES, org.jocl.Pointer.to(peers), null);
    }
    return Longs.contains(peers, to.id().getNativePointer());
  }

  /** Only enqueues. */
  public void enqueue(Queue queue, Memory from, Memory to) {
    Extensions.check(
        copy.invokeInt(
            new Object[] {
              Extensions.pointer(queue.handle()),
              Extensions.pointer(from.handle()),
              Extensions.pointer(to.handle()),
              0L,
              0L,
              (long) from.sizeBytes(),
              0,
              null,
              null
            }));
  }
}
