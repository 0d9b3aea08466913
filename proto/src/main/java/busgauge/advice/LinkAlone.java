package busgauge.advice;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Method.METHOD_PING_PONG;

import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;

/** What a {@code ping_pong} download says about the link, without the host's memory. */
public final class LinkAlone {
  /** The fixed cost of each small transfer, as measured on an H100 and an H200. */
  private static final double SECONDS_A_TRANSFER = 1.5e-6;

  private LinkAlone() {}

  /** The empty measurement where the run has none. */
  public static Measurement measured(Run run) {
    return run.getMeasurementsList().stream()
        .filter(
            row ->
                row.getSeries().getMethod() == METHOD_PING_PONG
                    && row.getSeries().getDirection() == DIRECTION_DEVICE_TO_HOST
                    && row.hasBytesPerSecond())
        .findFirst()
        .orElse(Measurement.getDefaultInstance());
  }

  /**
   * The rate that large transfers would reach if only the link held them back; NaN where it was not
   * measured.
   */
  public static double inferred(Run run) {
    Measurement small = measured(run);
    double bytes = (double) small.getSeries().getSizeBytes();
    return bytes
        / Math.max(
            bytes / small.getBytesPerSecond() - SECONDS_A_TRANSFER,
            bytes / afterOverhead(run.getLink()));
  }

  /**
   * The link's ceiling without the packets' headers, checksums and acknowledgements, which take
   * about 32 bytes each.
   */
  public static double afterOverhead(Link link) {
    return Pcie.ceiling(link) * payloadBytes(link) / (payloadBytes(link) + 32);
  }

  /** Where the payload size cannot be read, the commonest one is assumed. */
  public static int payloadBytes(Link link) {
    return link.getMaxPayloadBytes() > 0 ? link.getMaxPayloadBytes() : 256;
  }

  /** Whether large pinned transfers lose a tenth or more that the link does not explain. */
  public static boolean lossIsInMemory(Run run) {
    return Headline.slower(run).getBytesPerSecond() < 0.9 * inferred(run);
  }
}
