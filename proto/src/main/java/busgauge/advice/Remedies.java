package busgauge.advice;

import static java.util.stream.Collectors.joining;

import busgauge.model.Pcie;
import busgauge.model.Vendor;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import busgauge.v1.Run;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What to change on one machine, what that costs, and how to see whether it helped. */
public final class Remedies {
  public static final String CHECK = " Then 'busgauge-agent doctor' shows whether it helped.";
  public static final String UNEXPLAINED =
      "No setting that busgauge can read explains it. Try the latest BIOS and driver, and then the"
          + " card in another slot."
          + CHECK;

  public static final String FABRIC_MANAGER =
      "Run 'systemctl restart nvidia-fabricmanager', and read its journal if it stops again. Its"
          + " version must equal the driver's.";

  private Remedies() {}

  /** Whether the IOMMU translates the card's addresses, which can slow or corrupt its transfers. */
  public static boolean iommuTranslates(Run run) {
    return Set.of("translated", "lazy").contains(run.getMachine().getIommu());
  }

  public static String iommu(Run run) {
    boolean x86 =
        (run.getMachine().getCpu() + " " + run.getMachine().getChipset())
            .matches(".*(Intel|AMD|8086:|1022:).*");
    return "Add iommu=pt"
        + (x86 ? "" : " (on Arm, iommu.passthrough=1)")
        + " to the kernel's command line and reboot. That gives up DMA isolation between the host's"
        + " devices."
        + CHECK;
  }

  static String acs(Run run) {
    String ports =
        run.getLink().getHopsList().stream()
            .filter(hop -> !hop.getInsideCard() && !hop.getUpstream().isEmpty())
            .map(Hop::getUpstream)
            .collect(joining(", "));
    return "Turn ACS off in the BIOS, or at each boot run 'setpci -s PORT ECAP_ACS+0x6.w=0000' for"
        + " the ports above each card"
        + (ports.isEmpty() ? "" : " (here " + ports + ")")
        + ". Leave it on if cards are passed to virtual machines."
        + CHECK;
  }

  static String slot(Link link) {
    if (Pcie.upperEndUnknown(link)) {
      return "This is a virtual machine, so only its host can give the card a faster link.";
    }
    if (limitingUplink(link).isPresent()) {
      return "The limit is the uplink of "
          + limitingUplink(link).get().getDownstream()
          + ", a switch or the chipset. Move the card to a slot that is wired to the processor."
          + CHECK;
    }
    return (link.getCapableWidth() < link.getCardWidth()
            ? "Move the card to a slot with "
                + link.getCardWidth()
                + " lanes, or undo this slot's bifurcation in the BIOS, which takes lanes from its"
                + " neighbour."
            : "Set the slot's PCIe generation to Auto in the BIOS. If it is on Auto already, only a"
                + " Gen"
                + link.getCardGeneration()
                + " slot is faster.")
        + CHECK;
  }

  /** For a link that trained below what both its ends allow. */
  public static String degradedLink(Link link, boolean lostLanes) {
    if (Pcie.upperEndUnknown(link)) {
      return "This is a virtual machine, so ask its host's administrator to check the card's slot"
          + " and riser.";
    }
    return limitingUplink(link)
            .map(
                hop ->
                    "The card's own slot is not at fault. Check the cable or riser from "
                        + hop.getUpstream()
                        + " to the switch "
                        + hop.getDownstream()
                        + ", and that port's bifurcation and generation in the BIOS.")
            .orElse(
                lostLanes
                    ? "Reseat the card and its riser, and check the slot's wiring and its"
                        + " bifurcation in the BIOS."
                    : "Set the slot's PCIe generation to Auto in the BIOS, and then try another"
                        + " riser or cable.")
        + CHECK;
  }

  /** The narrowest hop, if it lies above the card's own slot. */
  private static Optional<Hop> limitingUplink(Link link) {
    List<Hop> outside = link.getHopsList().stream().filter(hop -> !hop.getInsideCard()).toList();
    if (outside.isEmpty()) {
      return Optional.empty();
    }
    Hop slot = outside.get(outside.size() - 1);
    return outside.stream()
        .filter(
            hop ->
                hop.getLimiting()
                    && Pcie.slower(
                        Pcie.ceiling(hop.getGeneration(), hop.getWidth()),
                        Pcie.ceiling(slot.getGeneration(), slot.getWidth())))
        .findFirst();
  }

  /** For slow copies between cards, or lost links between them. */
  public static String peerLink(Run run) {
    if (!run.getLink().hasNvlinksActive() && Vendor.of(run.getCard()) != Vendor.AMD) {
      return "Run 'busgauge-agent doctor' there, which checks ACS, the IOMMU and the BAR size. If"
          + " the cards have a bridge, reseat it.";
    }
    return Vendor.of(run.getCard()) == Vendor.AMD
        ? "Run 'busgauge-agent topology' and 'amd-smi xgmi' there, and reseat the card or its"
            + " bridge."
        : "Run 'busgauge-agent topology' and 'nvidia-smi nvlink -s' there, and reseat the bridge or"
            + " check the fabric manager.";
  }

  public static String sharedUplink() {
    return "If jobs load all cards at once, spread the cards over more switches or root ports,"
        + " where the board has them. 'busgauge-agent topology' shows which cards share"
        + " one.";
  }

  static String memory(Run run) {
    return Pcie.upperEndUnknown(run.getLink())
        ? "Other guests of this host may be using its memory, so measure again later, or ask for"
            + " another host."
        : "Fill all memory channels with like modules; 'dmidecode -t memory' lists them. One"
            + " DDR5-4800 channel carries only 38 GB/s."
            + CHECK;
  }
}
