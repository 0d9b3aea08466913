package busgauge.collector.judge.series;

import java.time.Duration;
import java.util.Objects;

/**
 * What a site can tune. docs/detection.md gives the reasons for the defaults.
 *
 * @param drop the fall below its baseline at which a few runs open a finding. The thresholds for
 *     smaller falls are shares of it.
 * @param outlier the same against peers
 * @param hostBoundDrop the fall in a host-bound series that other hosts may corroborate
 * @param confirmRuns consecutive runs that open a finding, and that close it
 * @param minPeers other cards needed for a comparison
 * @param fleetHosts hosts that make a cause fleet-wide, or corroborate a host-bound fall
 */
public record Thresholds(
    double drop,
    double outlier,
    double hostBoundDrop,
    int confirmRuns,
    int minPeers,
    int fleetHosts,
    Duration silentAfter,
    Duration unmeasuredAfter) {
  public static final Thresholds DEFAULT =
      new Thresholds(0.10, 0.20, 0.30, 3, 2, 3, Duration.ofMinutes(15), Duration.ofDays(7));

  /**
   * A run is near its baseline within this. A steady link is judged by it at once, the rest over
   * days.
   */
  public double near() {
    return 0.35 * drop;
  }

  /** A fallen series is back within this. */
  public double recovered() {
    return 0.25 * drop;
  }

  /** The least typical loss of a fall that many hosts share. */
  public double pooled() {
    return 0.125 * drop;
  }

  /** Tells apart the settings that can change a verdict. It is zero for the defaults. */
  public int fingerprint() {
    return hash() - DEFAULT.hash();
  }

  private int hash() {
    return Objects.hash(drop, outlier, hostBoundDrop, confirmRuns, minPeers);
  }
}
