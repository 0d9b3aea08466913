package busgauge.collector.runtable;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/**
 * Refuses to read on without end for one row, as an unclosed quote or a binary file would cause.
 */
final class BoundedReader extends FilterReader {
  private static final int MOST_CHARACTERS = 1 << 20;

  private long sinceRow;

  BoundedReader(Reader in) {
    super(in);
  }

  void rowEnded() {
    sinceRow = 0;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    int count = super.read(buffer, offset, length);
    sinceRow += count;
    if (sinceRow > MOST_CHARACTERS) {
      throw new IOException(
          "a row is longer than " + MOST_CHARACTERS + " characters; is a quote left open?");
    }
    return count;
  }
}
