package busgauge.advice;

import busgauge.format.Units;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.model.Vendor;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.util.Optional;

/**
 * The share of its link that a healthy card of some class reaches in pinned transfers. The shares
 * come from published figures, and docs/advice.md lists them.
 *
 * @param cards the class, such as {@code a Gen5 card on bare metal}
 * @param adviseBelow zero for a class of which too little is known
 */
public record NormalRate(String cards, double low, double high, double adviseBelow) {
  private static final NormalRate GUEST =
      new NormalRate("a card in a virtual machine", 0.61, 0.90, 0.55);
  private static final NormalRate INTEL = new NormalRate("an Intel card", 0.54, 0.79, 0);
  private static final NormalRate UP_TO_GEN4 =
      new NormalRate("a card on bare metal", Slowness.HEALTHY_SHARE_OF_LINK, 0.92, 0.70);
  private static final NormalRate FROM_GEN5 =
      new NormalRate("a Gen5 card on bare metal", 0.85, 0.91, 0.76);

  /** Empty where the run has no pinned figure that the PCIe link limits. */
  public static Optional<NormalRate> of(Run run) {
    if (Double.isNaN(shareOfLink(run))) {
      return Optional.empty();
    }
    if (Vendor.of(run.getCard()) == Vendor.INTEL) {
      return Optional.of(INTEL);
    }
    return Optional.of(
        Pcie.upperEndUnknown(run.getLink())
            ? GUEST
            : run.getLink().getGeneration() >= 5 ? FROM_GEN5 : UP_TO_GEN4);
  }

  /**
   * The share that the run's slower pinned direction reaches; NaN where the link is not what limits
   * it.
   */
  public static double shareOfLink(Run run) {
    Measurement slower = Headline.slower(run);
    return Slowness.shareOfLink(run, slower.getSeries(), slower.getBytesPerSecond());
  }

  /** Whether the run is slow enough to get advice. */
  public boolean missedBy(Run run) {
    return shareOfLink(run) < adviseBelow;
  }

  /** Such as {@code 53.56 to 57.34 GB/s}. */
  public String range(Link link) {
    return Units.gigabytes(low * Pcie.ceiling(link))
        + " to "
        + Units.gigabytes(high * Pcie.ceiling(link))
        + " GB/s";
  }
}
