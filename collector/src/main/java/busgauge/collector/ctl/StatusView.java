package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.service.Findings;
import busgauge.collector.service.Severity;
import busgauge.collector.service.json.CardJson;
import busgauge.format.FindingText;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.SiteLabels;
import busgauge.v1.CardStatus;
import busgauge.v1.HostStatus;
import java.time.Instant;
import java.util.List;

/** How hosts and cards are shown. */
final class StatusView {
  private StatusView() {}

  /** A row or an object for each card, and for each host that has none. */
  static void print(List<HostStatus> hosts, Output output) {
    if (output.json()) {
      hosts.stream().flatMap(CardJson::of).forEach(output::print);
      return;
    }
    Table table =
        new Table(
            "HEALTH",
            "HOST",
            "PCI",
            "CARD",
            "DRIVER",
            "LINK",
            ">TO DEVICE",
            ">TO HOST",
            "MEASURED",
            "LABELS",
            "NOTE");
    for (HostStatus host : hosts) {
      for (CardStatus card : Findings.rows(host)) {
        table.add(
            Severity.state(host, card),
            host.getHost(),
            card.getCard().getPci(),
            card.getCard().getName(),
            card.getCard().getDriver(),
            card.getLink().hasGeneration() ? Pcie.describe(card.getLink()) : "",
            Units.gigabytesOrBlank(card.getToDevice().getBytesPerSecond()),
            Units.gigabytesOrBlank(card.getToHost().getBytesPerSecond()),
            FindingText.ago(card.getMeasuredUnixMillis(), Instant.now().toEpochMilli()),
            String.join(",", SiteLabels.pairs(host.getLabelsMap())),
            Findings.note(host, card));
      }
    }
    if (!hosts.isEmpty()) {
      table.print(output.out());
    }
  }
}
