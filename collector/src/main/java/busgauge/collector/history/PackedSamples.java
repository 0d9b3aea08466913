package busgauge.collector.history;

import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;

import busgauge.v1.Placement;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.stream.IntStream;

/**
 * Samples as they are stored, read in place. A fleet has millions, so each takes 12 bytes and no
 * object: 44 bits of time, 16 of circumstances, 4 of placement, and a float; all big-endian.
 */
final class PackedSamples extends AbstractList<Sample> implements RandomAccess {
  private static final int BYTES = 12;
  private static final List<Placement> PLACEMENTS =
      IntStream.range(0, 16)
          .mapToObj(
              number ->
                  Objects.requireNonNullElse(Placement.forNumber(number), PLACEMENT_UNSPECIFIED))
          .toList();

  private final ByteString stored;
  private final ByteBuffer buffer;

  PackedSamples(ByteString stored) {
    this.stored = stored;
    buffer = stored.asReadOnlyByteBuffer().slice();
  }

  static PackedSamples of(List<Sample> samples) {
    if (samples instanceof PackedSamples packed) {
      return packed;
    }
    ByteBuffer bytes = ByteBuffer.allocate(BYTES * samples.size());
    samples.forEach(sample -> write(bytes, sample));
    return new PackedSamples(UnsafeByteOperations.unsafeWrap(bytes.array()));
  }

  /** The newest so many, of these and one more. */
  PackedSamples plus(Sample sample, int most) {
    int kept = BYTES * Math.min(size(), most - 1);
    ByteBuffer bytes =
        ByteBuffer.allocate(kept + BYTES).put(buffer.slice(BYTES * size() - kept, kept));
    write(bytes, sample);
    return new PackedSamples(UnsafeByteOperations.unsafeWrap(bytes.array()));
  }

  private static void write(ByteBuffer bytes, Sample sample) {
    bytes
        .putLong(
            sample.millis() << 20
                | (long) sample.circumstances() << 4
                | sample.placement().getNumber())
        .putFloat((float) sample.value());
  }

  ByteString stored() {
    return stored;
  }

  @Override
  public Sample get(int index) {
    long bits = buffer.getLong(BYTES * index);
    return new Sample(
        bits >>> 20,
        buffer.getFloat(BYTES * index + 8),
        (int) (bits >>> 4) & 0xffff,
        placement(bits));
  }

  /**
   * How many are older than this time. It reads only their times, which is faster than decoding
   * them.
   */
  int countBefore(long millis) {
    int count = size();
    if (count == 0 || buffer.getLong(0) >>> 20 >= millis) {
      return 0;
    }
    while (buffer.getLong(BYTES * (count - 1)) >>> 20 >= millis) {
      count--;
    }
    return count;
  }

  /** Whether each has a value and this placement, and was not taken beside a job. */
  boolean allAreIdleRates(Placement placement) {
    int compared = Circumstance.BESIDE_JOB.bit() << 4 | 0xf;
    for (int at = 0; at < buffer.capacity(); at += BYTES) {
      if ((buffer.getLong(at) & compared) != placement.getNumber()
          || Float.isNaN(buffer.getFloat(at + 8))) {
        return false;
      }
    }
    return true;
  }

  /** From the lowest four bits. */
  static Placement placement(long bits) {
    return PLACEMENTS.get((int) bits & 0xf);
  }

  @Override
  public int size() {
    return buffer.capacity() / BYTES;
  }
}
