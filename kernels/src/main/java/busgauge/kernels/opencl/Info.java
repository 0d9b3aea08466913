package busgauge.kernels.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jspecify.annotations.Nullable;

/** One of the clGet...Info calls, bound to its object. */
interface Info {
  void query(int name, long size, @Nullable Pointer value, long @Nullable [] sizeReturned);

  /** Empty where the driver does not know the query. */
  default Optional<ByteBuffer> bytes(int name) {
    try {
      long[] size = new long[1];
      query(name, 0, null, size);
      byte[] value = new byte[(int) size[0]];
      query(name, value.length, Pointer.to(value), null);
      return Optional.of(ByteBuffer.wrap(value).order(ByteOrder.nativeOrder()));
    } catch (CLException e) {
      return Optional.empty();
    }
  }

  default String text(int name) {
    return bytes(name).map(value -> UTF_8.decode(value).toString().trim()).orElse("");
  }

  /** Zero where the driver does not know the query. */
  default long number(int name) {
    return bytes(name)
        .map(
            value ->
                value.remaining() == Long.BYTES
                    ? value.getLong()
                    : Integer.toUnsignedLong(value.getInt()))
        .orElse(0L);
  }
}
