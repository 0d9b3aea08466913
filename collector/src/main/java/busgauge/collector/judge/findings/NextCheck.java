package busgauge.collector.judge.findings;

import static busgauge.v1.Cause.CAUSE_BAR;
import static busgauge.v1.Cause.CAUSE_BIOS;
import static busgauge.v1.Cause.CAUSE_CARD_SWAP;
import static busgauge.v1.Cause.CAUSE_CHIPSET;
import static busgauge.v1.Cause.CAUSE_DRIVER;
import static busgauge.v1.Cause.CAUSE_EXPECTATION;
import static busgauge.v1.Cause.CAUSE_FABRIC_MANAGER;
import static busgauge.v1.Cause.CAUSE_HOST_MEMORY;
import static busgauge.v1.Cause.CAUSE_IOMMU;
import static busgauge.v1.Cause.CAUSE_KERNEL;
import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_LINK_SPEED;
import static busgauge.v1.Cause.CAUSE_LINK_WIDTH;
import static busgauge.v1.Cause.CAUSE_NUMA;
import static busgauge.v1.Cause.CAUSE_PCIE_SETTINGS;
import static busgauge.v1.Cause.CAUSE_PEER_LINK;
import static busgauge.v1.Cause.CAUSE_PLACEMENT;
import static busgauge.v1.Cause.CAUSE_SHARED_UPLINK;
import static busgauge.v1.Cause.CAUSE_THROTTLE;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.Cause.CAUSE_UNSPECIFIED;
import static busgauge.v1.Cause.CAUSE_VBIOS;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_NAME_CLASH;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;
import static busgauge.v1.FindingKind.FINDING_KIND_SILENT;
import static busgauge.v1.FindingKind.FINDING_KIND_UNMEASURED;
import static busgauge.v1.FindingKind.FINDING_KIND_UNSPECIFIED;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.Follows.FOLLOWS_CARD;
import static busgauge.v1.Follows.FOLLOWS_SLOT;
import static busgauge.v1.Follows.FOLLOWS_UNSPECIFIED;

import busgauge.advice.Remedies;
import busgauge.format.FindingText;
import busgauge.v1.Cause;
import busgauge.v1.FindingOrBuilder;
import busgauge.v1.Run;

/** What a person should look at next. docs/runbook.md has the longer form. */
final class NextCheck {
  private NextCheck() {}

  /**
   * {@code facts} is the card's latest run with facts, or the empty run where the finding is about
   * no one card.
   */
  static String of(FindingOrBuilder finding, Run facts) {
    if (FindingText.hasSuspects(finding)) {
      return "These changes came together. Undo just one of them on one host, or make just one on"
          + " another: its next three runs will tell them apart.";
    }
    if (finding.getPooledHostsCount() > 0 && finding.getCause() == CAUSE_UNKNOWN) {
      return "Look for what these hosts share: the room's temperature, a power cap, or a setting or"
          + " daemon that was rolled out.";
    }
    return switch (finding.getFollows()) {
      case FOLLOWS_CARD -> "The fault came with this card from another slot, so replace the card.";
      case FOLLOWS_SLOT ->
          "The fault stayed in this slot when its card was changed, so check the riser, the slot"
              + " and the host.";
      case FOLLOWS_UNSPECIFIED, UNRECOGNIZED ->
          switch (finding.getKind()) {
            case FINDING_KIND_CORRUPT ->
                finding.getCause() == CAUSE_IOMMU
                    ? "Keep jobs that use several cards off this host. " + Remedies.iommu(facts)
                    : "Drain the card, since jobs may get wrong results, and reseat or replace its"
                        + " riser.";
            case FINDING_KIND_VANISHED ->
                "Run 'busgauge-agent doctor' on the host and read dmesg; if the card was removed,"
                    + " retire it.";
            case FINDING_KIND_FAILING ->
                finding.getCause() == CAUSE_FABRIC_MANAGER
                    ? Remedies.FABRIC_MANAGER
                    : "Run 'busgauge-agent doctor' on the host and read dmesg; a stuck probe needs"
                        + " a reboot.";
            case FINDING_KIND_UNMEASURED ->
                "Give the agent a gap between jobs, or change what makes it skip the card.";
            case FINDING_KIND_SILENT ->
                "Check that the host is up and its agent can reach the collector; if it is gone for"
                    + " good, retire it.";
            case FINDING_KIND_NAME_CLASH ->
                "Give one of the machines another --host, and a state folder that is no copy of the"
                    + " other's.";
            case FINDING_KIND_DROP,
                FINDING_KIND_OUTLIER,
                FINDING_KIND_LINK_DEGRADED,
                FINDING_KIND_LINK_ERRORS,
                FINDING_KIND_PLACEMENT_CHANGED,
                FINDING_KIND_UNSPECIFIED,
                UNRECOGNIZED ->
                byCause(finding.getCause(), facts);
          };
    };
  }

  private static String byCause(Cause cause, Run facts) {
    return switch (cause) {
      case CAUSE_DRIVER -> "Try another driver on one host, and halt this one's rollout meanwhile.";
      case CAUSE_KERNEL ->
          "Boot another kernel on one host, and compare their command lines for iommu and"
              + " pcie_aspm.";
      case CAUSE_BIOS ->
          "Check whether the update reset PCIe, ACS, IOMMU or power settings, or flash the earlier"
              + " BIOS.";
      case CAUSE_CHIPSET ->
          "Move the card to a slot wired to the processor or to another board, or accept the"
              + " level.";
      case CAUSE_LINK_WIDTH, CAUSE_LINK_SPEED ->
          Remedies.degradedLink(facts.getLink(), cause == CAUSE_LINK_WIDTH);
      case CAUSE_LINK_ERRORS ->
          "Find the hop in dmesg's AER lines, and reseat or replace its riser or cable.";
      case CAUSE_NUMA ->
          "Check the BIOS's nodes per socket, and that the agent may run on the card's node.";
      case CAUSE_IOMMU -> Remedies.iommu(facts);
      case CAUSE_PLACEMENT ->
          "Run 'busgauge-agent advise' there, since the best flags for your programs may have"
              + " changed.";
      case CAUSE_VBIOS ->
          "Flash the earlier VBIOS on one card, and halt this one's rollout meanwhile.";
      case CAUSE_BAR -> "Check Resizable BAR and Above 4G Decoding in the BIOS.";
      case CAUSE_HOST_MEMORY ->
          "The link is well, so check the host's memory: failed or missing modules, its speed, and"
              + " in a virtual machine the other guests.";
      case CAUSE_THROTTLE -> "Check the card's cooling and power supply.";
      case CAUSE_SHARED_UPLINK ->
          "Compare 'busgauge-agent topology' with a like host's, and check the switch's mode, its"
              + " cables and which slots the cards are in.";
      case CAUSE_PEER_LINK -> Remedies.peerLink(facts);
      case CAUSE_PCIE_SETTINGS ->
          "Compare 'busgauge-agent link' with a like host's, and look at the BIOS and at pci= and"
              + " pcie_aspm= on the kernel's command line.";
      case CAUSE_EXPECTATION ->
          "Run 'busgauge-agent doctor' on the host. If the standard is wrong, undo it or declare"
              + " another.";
      case CAUSE_FABRIC_MANAGER -> Remedies.FABRIC_MANAGER;
      case CAUSE_CARD_SWAP -> "Reseat the new card, and try it in another slot.";
      case CAUSE_UNKNOWN, CAUSE_UNSPECIFIED, UNRECOGNIZED ->
          "Look for other load on the host's memory and for heat, then swap the card with a healthy"
              + " one.";
    };
  }
}
