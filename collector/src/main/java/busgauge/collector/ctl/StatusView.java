package busgauge.collector.ctl;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.stream.Collectors.joining;

import busgauge.cli.Output;
import busgauge.collector.service.Findings;
import busgauge.collector.service.Severity;
import busgauge.collector.service.json.CardJson;
import busgauge.format.FindingText;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.v1.CardStatus;
import busgauge.v1.Finding;
import busgauge.v1.HostStatus;
import com.google.common.base.Ascii;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** How hosts and cards are shown. */
final class StatusView {
  private StatusView() {}

  /** A row or an object for each card, and for each host that has none. */
  static void print(List<HostStatus> hosts, Output output) {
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
            "NOTE");
    for (HostStatus host : hosts) {
      for (CardStatus card :
          host.getCardsCount() > 0
              ? host.getCardsList()
              : List.of(CardStatus.getDefaultInstance())) {

        if (output.json()) {
          output.print(CardJson.of(host, card));
        } else {
          table.add(
              Vocabulary.HEALTH.word(Severity.of(host, card)),
              host.getHost(),
              card.getCard().getPci(),
              card.getCard().getName(),
              card.getCard().getDriver(),
              card.getLink().hasGeneration() ? Pcie.describe(card.getLink()) : "",
              Units.gigabytesOrBlank(card.getToDevice().getBytesPerSecond()),
              Units.gigabytesOrBlank(card.getToHost().getBytesPerSecond()),
              ago(card.getMeasuredUnixMillis()),
              note(card, Findings.of(host, card)));
        }
      }
    }
    if (!output.json() && !hosts.isEmpty()) {
      table.print(output.out());
    }
  }

  private static String ago(long unixMillis) {
    return unixMillis == 0
        ? "never"
        : Units.duration(
                Duration.ofSeconds(Math.max(1, (Instant.now().toEpochMilli() - unixMillis) / 1000)))
            + " ago";
  }

  private static String note(CardStatus card, List<Finding> findings) {
    Stream<String> unmeasured =
        card.hasCard() && card.getStatus() != RUN_STATUS_MEASURED
            ? Stream.of(
                Vocabulary.STATUS.word(card.getStatus())
                    + ": "
                    + Ascii.truncate(card.getDetail(), 80, "..."))
            : Stream.empty();
    return Stream.concat(
            findings.stream()
                .map(
                    finding ->
                        Vocabulary.KIND.word(finding.getKind())
                            + " ("
                            + FindingText.cause(finding)
                            + ")"),
            unmeasured)
        .collect(joining(", "));
  }
}
