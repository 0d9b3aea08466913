package busgauge.collector.runtable;

import busgauge.v1.Hop;
import busgauge.v1.Link;
import com.google.protobuf.TextFormat;
import java.util.List;

/** A link's hops in one cell, in Protocol Buffers' text format. */
final class Hops {
  private Hops() {}

  static String write(List<Hop> hops) {
    return TextFormat.printer()
        .emittingSingleLine(true)
        .printToString(Link.newBuilder().addAllHops(hops))
        .strip();
  }

  static List<Hop> read(String text) {
    try {
      return TextFormat.parse(text, Link.class).getHopsList();
    } catch (TextFormat.ParseException e) {
      throw new IllegalArgumentException("not hops as 'export' writes them: " + e.getMessage(), e);
    }
  }
}
