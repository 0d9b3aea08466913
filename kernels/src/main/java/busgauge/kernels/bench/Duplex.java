package busgauge.kernels.bench;

import busgauge.kernels.opencl.Event;
import java.util.List;

/** The rate of two opposed streams of equal transfers. */
final class Duplex {
  record Span(long startNanos, long endNanos) {}

  private Duplex() {}

  static List<Span> spans(List<Event> events) {
    return events.stream().map(event -> new Span(event.startNanos(), event.endNanos())).toList();
  }

  /**
   * Counts only the time in which both streams ran, since the one that starts first or ends last
   * has the link to itself meanwhile. Streams that hardly met are counted from first start to last
   * end.
   */
  static double secondsPerTransfer(List<Span> up, List<Span> down) {
    Span upward = whole(up);
    Span downward = whole(down);
    Span both =
        new Span(
            Math.max(upward.startNanos, downward.startNanos),
            Math.min(upward.endNanos, downward.endNanos));
    Span either =
        new Span(
            Math.min(upward.startNanos, downward.startNanos),
            Math.max(upward.endNanos, downward.endNanos));
    Span window = nanos(both) * 2 >= nanos(either) ? both : either;
    return nanos(window) / 1e9 / (transfersWithin(up, window) + transfersWithin(down, window));
  }

  private static double transfersWithin(List<Span> transfers, Span window) {
    double count = 0;
    for (Span transfer : transfers) {
      long shared =
          Math.min(transfer.endNanos, window.endNanos)
              - Math.max(transfer.startNanos, window.startNanos);
      count += Math.max(0, shared) / (double) Math.max(1, nanos(transfer));
    }
    return count;
  }

  private static Span whole(List<Span> stream) {
    return new Span(stream.get(0).startNanos, stream.get(stream.size() - 1).endNanos);
  }

  private static long nanos(Span span) {
    return span.endNanos - span.startNanos;
  }
}
