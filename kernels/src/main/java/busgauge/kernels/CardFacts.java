package busgauge.kernels;

import busgauge.kernels.bench.Bench;
import busgauge.kernels.host.HostFacts;
import busgauge.kernels.host.Numa;
import busgauge.kernels.host.PciPath;
import busgauge.kernels.host.XgmiLinks;
import busgauge.kernels.nvidia.NvLinks;
import busgauge.kernels.nvidia.NvmlCard;
import busgauge.model.Pcie;
import busgauge.model.Vendor;
import busgauge.probe.Facts;
import busgauge.v1.Card;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Link;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.Optional;

/**
 * Reads the facts around one card from sysfs and NVML. None of that opens the card or takes its
 * memory.
 */
record CardFacts(HostFacts host, Card card, Optional<NvmlCard> nvml, PciPath path) {
  /** A job pauses between its steps, so a card gets a few chances to be seen working. */
  private static final int LOOKS = 4;

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);

  static CardFacts of(HostFacts host, Card listed, Optional<NvmlCard> nvml) {
    return new CardFacts(
        host, host.complete(listed), nvml, PciPath.to(host.sysfs(), listed.getPci()));
  }

  /** Those that stay the same during a run. */
  Facts steady() {
    return Facts.newBuilder()
        .setCard(
            nvml.map(managed -> managed.complete(card)).orElse(card).toBuilder()
                .setRuntime(
                    Vendor.of(card) == Vendor.AMD
                        ? (card.getRuntime() + " " + HostFacts.rocmRelease()).strip()
                        : card.getRuntime()))
        .setHasFarNode(Numa.farthest(host.sysfs(), card).isPresent())
        .setMachine(host.machine(card.getPci()))
        .setMethodVersion(Bench.METHOD_VERSION)
        .build();
  }

  /** Adds the error counters, the links to other cards, the temperature and the throttling. */
  @CanIgnoreReturnValue
  Facts.Builder withReadings(Facts.Builder facts) {
    if (path.exists()) {
      ErrorTotals.Builder totals =
          facts
              .getLinkBuilder()
              .getTotalsBuilder()
              .mergeFrom(path.errors())
              .setBootId(host.bootId());
      nvml.ifPresent(managed -> managed.addErrors(totals));
    }
    nvml.filter(managed -> managed.nvml().cards().size() > 1)
        .ifPresent(managed -> facts.mergeLink(NvLinks.read(managed)));
    nvml.ifPresent(managed -> facts.mergeConditions(managed.conditions()));
    if (Vendor.of(card) == Vendor.AMD && path.exists()) {
      facts.mergeLink(new XgmiLinks(host.sysfs()).read(card.getPci()));
      facts.getConditionsBuilder().setOtherCardsActive(host.otherAmdCardsWorking(card.getPci()));
    }
    if (nvml.isEmpty()) {
      host.temperatureCelsius(card.getPci())
          .ifPresent(celsius -> facts.getConditionsBuilder().setTemperatureCelsius((int) celsius));
    }
    return facts;
  }

  /** All that can be known of a card that somebody else is using. */
  Facts look() {
    Facts.Builder facts = steady().toBuilder();
    linkWhileWorking().ifPresent(facts::setLink);
    return withReadings(facts).build();
  }

  /**
   * A resting card slows its link, and some narrow it too. So a reading counts only if the card
   * works before and after it, and of several the best does.
   */
  private Optional<Link> linkWhileWorking() {
    Optional<Link> best = Optional.empty();
    for (int look = 0;
        look < LOOKS
            && path.exists()
            && best.filter(link -> !Pcie.slower(Pcie.ceiling(link), Pcie.capableCeiling(link)))
                .isEmpty();
        look++) {
      if (look > 0) {
        Uninterruptibles.sleepUninterruptibly(BETWEEN_LOOKS);
      }
      if (working()) {
        Link link = path.linkSince(ErrorTotals.getDefaultInstance());
        if (working()
            && best.filter(other -> Pcie.ceiling(other) >= Pcie.ceiling(link)).isEmpty()) {
          best = Optional.of(link);
        }
      }
    }
    return best;
  }

  private boolean working() {
    return nvml.map(NvmlCard::worksOverPcie).orElseGet(() -> host.working(card.getPci()));
  }
}
