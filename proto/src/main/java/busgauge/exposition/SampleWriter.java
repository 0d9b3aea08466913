package busgauge.exposition;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.ImmutableDoubleArray;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;

/** Writes samples in Prometheus's text format, and makes no garbage for each. */
final class SampleWriter {
  private static final int CHUNK_BYTES = 1 << 16;

  /** Further digits of a ratio are noise, and would not compress. */
  private static final int RATIO_STEPS = 10_000;

  /** Twice a chunk leaves room for the longest line that the limits on labels allow. */
  private final byte[] buffer = new byte[2 * CHUNK_BYTES];

  /** Half of all samples are ratios near or below 1, and a double is slow to spell. */
  private final byte[][] spelledRatios = new byte[2 * RATIO_STEPS][];

  private final StringBuilder digits = new StringBuilder();
  private final OutputStream out;
  private int length;

  SampleWriter(OutputStream out) {
    this.out = out;
  }

  /** All samples of one metric, each with the labels and the value at one index. */
  void write(Metric metric, List<LabelSet> labels, ImmutableDoubleArray values) throws IOException {
    String name = metric.fullName();
    put(("# HELP " + name + " " + metric.help() + "\n").getBytes(UTF_8));
    put(("# TYPE " + name + (name.endsWith("_total") ? " counter\n" : " gauge\n")).getBytes(UTF_8));
    byte[] opening = (name + "{").getBytes(UTF_8);
    boolean ratio = name.endsWith("_ratio");
    for (int i = 0; i < labels.size(); i++) {
      put(opening);
      length = labels.get(i).copyTo(buffer, length);
      buffer[length++] = '}';
      buffer[length++] = ' ';
      if (ratio) {
        putRatio(values.get(i));
      } else {
        putNumber(values.get(i));
      }
      buffer[length++] = '\n';
      if (length >= CHUNK_BYTES) {
        flush();
      }
    }
  }

  void flush() throws IOException {
    out.write(buffer, 0, length);
    length = 0;
  }

  private void putRatio(double ratio) {
    long steps = Math.round(ratio * RATIO_STEPS);
    if (steps < 0 || steps >= spelledRatios.length) {
      putNumber(ratio);
    } else if (spelledRatios[(int) steps] == null) {
      int start = length;
      putNumber((double) steps / RATIO_STEPS);
      spelledRatios[(int) steps] = Arrays.copyOfRange(buffer, start, length);
    } else {
      put(spelledRatios[(int) steps]);
    }
  }

  private void putNumber(double value) {
    digits.setLength(0);
    if (value == (double) (long) value) {
      digits.append((long) value);
    } else {
      digits.append(value);
    }
    for (int i = 0; i < digits.length(); i++) {
      buffer[length++] = (byte) digits.charAt(i);
    }
  }

  private void put(byte[] text) {
    System.arraycopy(text, 0, buffer, length, text.length);
    length += text.length;
  }
}
