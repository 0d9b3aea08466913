package busgauge.agent.doctor;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_FAR_NODE;
import static java.util.Comparator.comparingDouble;

import busgauge.advice.AdviceText;
import busgauge.advice.Adviser;
import busgauge.advice.LinkAlone;
import busgauge.advice.NormalRate;
import busgauge.advice.Remedies;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.CardPair;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.model.Vendor;
import busgauge.v1.Advice;
import busgauge.v1.Link;
import busgauge.v1.Method;
import busgauge.v1.Run;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Optional;

/**
 * What {@code doctor} concludes about one measured card.
 *
 * @param changes what could be better, with the largest gain first
 * @param advice the part of that which the collector gives as advice too
 */
public record Diagnosis(
    Run run, List<RateBreakdown.Step> steps, List<Change> changes, List<Advice> advice) {
  /** Far memory, or all cards at once, may cost this much before it is worth a word. */
  private static final double LEAST_KEPT = 0.8;

  /** {@code gainRatio} is zero for a change that adds no bandwidth. */
  public record Change(String topic, String text, String remedy, double gainRatio) {}

  /** {@code host} has the measured runs of all the host's cards. */
  public static Diagnosis of(Run run, List<Run> host) {
    List<Advice> advice = Adviser.about(run, CardPair.among(host), false);
    return new Diagnosis(
        run,
        RateBreakdown.of(run, host),
        Streams.concat(
                degradedLink(run).stream(),
                load(run).stream(),
                advice.stream()
                    .map(
                        each ->
                            new Change(
                                AdviceText.topic(each),
                                each.getText(),
                                each.getRemedy(),
                                each.getGainRatio())),
                lostCardLinks(run, host).stream(),
                sharedUplink(run, host).stream(),
                farNode(run).stream())
            .sorted(comparingDouble(Change::gainRatio).reversed())
            .toList(),
        advice);
  }

  /** Such as {@code pinned uploads reach 55.40 GB/s and downloads 55.31; normal for ...}. */
  public String summary() {
    return "pinned uploads reach "
        + Units.gigabytes(Headline.of(run, DIRECTION_HOST_TO_DEVICE).getBytesPerSecond())
        + " GB/s and downloads "
        + Units.gigabytes(Headline.of(run, DIRECTION_DEVICE_TO_HOST).getBytesPerSecond())
        + "; "
        + NormalRate.of(run)
            .map(
                normal ->
                    "normal for "
                        + normal.cards()
                        + " on this link is "
                        + normal.range(run.getLink()))
            .orElse("no PCIe link limits them, so no normal rate is known");
  }

  private static Optional<Change> degradedLink(Run run) {
    Link link = run.getLink();
    return Pcie.degraded(link) && Pcie.carriesTheData(link, run.getMeasurementsList())
        ? Optional.of(
            new Change(
                "link_degraded",
                "The link trained at "
                    + Pcie.describe(link)
                    + ", though both its ends can do "
                    + Pcie.describe(link.getCapableGeneration(), link.getCapableWidth())
                    + ".",
                Remedies.degradedLink(link, link.getWidth() < link.getCapableWidth()),
                Pcie.capableCeiling(link) / Pcie.ceiling(link) - 1))
        : Optional.empty();
  }

  private static Optional<Change> load(Run run) {
    List<String> load = FindingText.disturbances(run.getConditions());
    if (load.isEmpty() || NormalRate.of(run).isEmpty()) {
      return Optional.empty();
    }
    boolean linkWell =
        LinkAlone.inferred(run) >= Slowness.HEALTHY_SHARE_OF_LINK * Pcie.ceiling(run.getLink());
    double gain =
        LinkAlone.afterOverhead(run.getLink()) / Headline.slower(run).getBytesPerSecond() - 1;
    return Optional.of(
            new Change(
                "load",
                "While the card was measured, "
                    + String.join(" and ", load)
                    + ". Such load costs pinned transfers up to a third"
                    + (linkWell
                        ? ", and the link alone is well, so the card is not at fault."
                        : "."),
                "Run 'busgauge-agent doctor' again when the host is quiet.",
                gain))
        .filter(change -> gain > 0.04);
  }

  private static Optional<Change> lostCardLinks(Run run, List<Run> host) {
    int own = run.getLink().getNvlinksActive();
    int most =
        host.stream()
            .filter(other -> !Fact.CARD.changed(run, other))
            .mapToInt(other -> other.getLink().getNvlinksActive())
            .max()
            .orElse(0);
    return own > 0 && own < most
        ? Optional.of(
            new Change(
                "peer_link",
                "The card has "
                    + own
                    + " "
                    + Vendor.of(run.getCard()).cardLinks()
                    + " up, where another of its model has "
                    + most
                    + ".",
                Remedies.peerLink(run),
                (double) most / own - 1))
        : Optional.empty();
  }

  private static Optional<Change> sharedUplink(Run run, List<Run> host) {
    List<String> sharing = RateBreakdown.sharingUplink(run, host);
    double kept = kept(run, METHOD_ALL_CARDS);
    // A shared uplink matters only while all cards transfer, so it ranks below what slows each
    // transfer.
    return kept < LEAST_KEPT && FindingText.disturbances(run.getConditions()).isEmpty()
        ? Optional.of(
            new Change(
                "shared_uplink",
                "With all cards transferring, the card keeps "
                    + Units.percent(kept)
                    + " of its rate. "
                    + (sharing.size() > 1
                        ? "The cards "
                            + String.join(", ", sharing)
                            + " share the uplink of the switch "
                            + Pcie.uplink(run.getLink())
                            + ", which may be by design."
                        : "No shared switch is visible, so the cards may share a root complex or"
                            + " the host's memory."),
                Remedies.sharedUplink(),
                Double.MIN_NORMAL))
        : Optional.empty();
  }

  private static Optional<Change> farNode(Run run) {
    double kept = kept(run, METHOD_FAR_NODE);
    int node = run.getCard().getNumaNode();
    return kept < LEAST_KEPT
        ? Optional.of(
            new Change(
                "far_node",
                "With its memory on the far NUMA node, a transfer keeps "
                    + Units.percent(kept)
                    + " of its rate.",
                "Start jobs on the card's own node, as with 'numactl --cpunodebind="
                    + node
                    + " --membind="
                    + node
                    + "'.",
                0))
        : Optional.empty();
  }

  /** NaN where the run has no such figure. */
  private static double kept(Run run, Method method) {
    return RateBreakdown.slowest(run, method).orElse(Double.NaN)
        / Headline.slower(run).getBytesPerSecond();
  }
}
