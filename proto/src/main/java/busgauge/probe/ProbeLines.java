package busgauge.probe;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import java.io.IOException;
import java.util.Base64;
import java.util.Optional;

/**
 * One message a line, marked and in Base64. Drivers print to standard output as they please, and
 * the mark tells their chatter from the probe's replies.
 */
public final class ProbeLines {
  private static final String MARK = "@busgauge ";

  private ProbeLines() {}

  public static String encode(MessageLite message) {
    return MARK + Base64.getEncoder().encodeToString(message.toByteArray());
  }

  /** Empty for a line that is not ours. Ours may follow chatter that lacked its line end. */
  public static <T> Optional<T> decode(String line, Parser<T> parser) throws IOException {
    int mark = line.indexOf(MARK);
    if (mark < 0) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          parser.parseFrom(Base64.getDecoder().decode(line.substring(mark + MARK.length()))));
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
