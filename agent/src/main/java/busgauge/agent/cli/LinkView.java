package busgauge.agent.cli;

import static busgauge.v1.Cause.CAUSE_PCIE_SETTINGS;

import busgauge.advice.AdviceText;
import busgauge.advice.Adviser;
import busgauge.cli.Output;
import busgauge.format.JsonObject;
import busgauge.format.PcieTree;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.v1.Advice;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import busgauge.v1.Run;
import java.util.Optional;

/** How a PCIe path is shown. */
final class LinkView {
  private LinkView() {}

  static String summary(Link link) {
    if (link.getFallenOff()) {
      return "has fallen off the bus: it reads all ones";
    }
    if (!link.hasGeneration()) {
      return "no PCIe link is reported";
    }
    return Pcie.describe(link.getGeneration(), link.getWidth())
        + " ("
        + Units.gigabytes(Pcie.ceiling(link))
        + " GB/s)"
        + (Pcie.degraded(link)
            ? ", degraded from "
                + Pcie.describe(link.getCapableGeneration(), link.getCapableWidth())
            : "");
  }

  static void print(String pci, Link link, Output output) {
    if (output.json()) {
      output.print(json(pci, link));
      return;
    }
    output.line(pci + "  " + summary(link));
    Table table = new Table("FROM", "TO", "TRAINED", "CAPABLE", "NOTE");
    for (Hop hop : link.getHopsList()) {
      table.add(
          hop.getUpstream().isEmpty() ? "root bus" : hop.getUpstream(),
          hop.getDownstream(),
          Pcie.describe(hop.getGeneration(), hop.getWidth()),
          Pcie.describe(hop.getCapableGeneration(), hop.getCapableWidth()),
          PcieTree.note(hop));
    }
    table.print(output.out());
    if (link.getTotals().hasCorrectable() || link.getTotals().hasUncorrectable()) {
      output.line(
          "Errors since boot: "
              + link.getTotals().getCorrectable()
              + " correctable, "
              + link.getTotals().getUncorrectable()
              + " uncorrectable");
    }
    Run facts = Run.newBuilder().setLink(link).build();
    Fact.CAUSES.stream()
        .filter(fact -> fact.cause() == CAUSE_PCIE_SETTINGS && !fact.of(facts).isEmpty())
        .forEach(fact -> output.line(fact.noun() + ": " + fact.of(facts)));
    advice(link).ifPresent(slot -> output.line(slot.getText() + " " + slot.getRemedy()));
    output.line("");
  }

  static JsonObject json(String pci, Link link) {
    return new JsonObject()
        .put("pci", pci)
        .put("generation", link.hasGeneration(), link.getGeneration())
        .put("width", link.hasWidth(), link.getWidth())
        .put("capable_generation", link.hasCapableGeneration(), link.getCapableGeneration())
        .put("capable_width", link.hasCapableWidth(), link.getCapableWidth())
        .put("degraded", Pcie.degraded(link))
        .put("ceiling_bytes_per_second", link.hasGeneration(), Math.round(Pcie.ceiling(link)))
        .put("upper_end_unknown", Pcie.upperEndUnknown(link))
        .put("fallen_off_bus", link.getFallenOff())
        .put(
            "correctable_errors_total",
            link.getTotals().hasCorrectable(),
            link.getTotals().getCorrectable())
        .put(
            "uncorrectable_errors_total",
            link.getTotals().hasUncorrectable(),
            link.getTotals().getUncorrectable())
        .put("aspm", link.getAspm())
        .put("acs", link.getAcs())
        .put("max_payload_bytes", link.hasMaxPayloadBytes(), link.getMaxPayloadBytes())
        .put("max_read_request_bytes", link.hasMaxReadRequestBytes(), link.getMaxReadRequestBytes())
        .put("card_generation", link.hasCardGeneration(), link.getCardGeneration())
        .put("card_width", link.hasCardWidth(), link.getCardWidth())
        .put("advice", advice(link).map(AdviceText::json).stream().toList())
        .put("hops", link.getHopsList().stream().map(LinkView::json).toList());
  }

  private static JsonObject json(Hop hop) {
    return new JsonObject()
        .put("upstream", hop.getUpstream())
        .put("downstream", hop.getDownstream())
        .put("generation", hop.hasGeneration(), hop.getGeneration())
        .put("width", hop.hasWidth(), hop.getWidth())
        .put("capable_generation", hop.hasCapableGeneration(), hop.getCapableGeneration())
        .put("capable_width", hop.hasCapableWidth(), hop.getCapableWidth())
        .put("inside_card", hop.getInsideCard())
        .put("nominal", hop.getNominal())
        .put("upstream_emulated", hop.getUpstreamEmulated())
        .put("limiting", hop.getLimiting());
  }

  /** An idle link slows down, so in a guest only a run shows which link the card was given. */
  private static Optional<Advice> advice(Link link) {
    return Adviser.slot(link).filter(unused -> !Pcie.upperEndUnknown(link));
  }
}
