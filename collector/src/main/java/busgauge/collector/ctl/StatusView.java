package busgauge.collector.ctl;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.joining;

import busgauge.cli.Output;
import busgauge.collector.insight.Overview;
import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.v1.CardStatus;
import busgauge.v1.Finding;
import busgauge.v1.Health;
import busgauge.v1.HostStatus;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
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
        List<Finding> findings =
            Stream.concat(host.getFindingsList().stream(), card.getFindingsList().stream())
                .toList();
        Health health =
            findings.stream()
                .map(Overview::health)
                .max(naturalOrder())
                .orElse(card.hasCard() ? card.getHealth() : host.getHealth());
        if (output.json()) {
          output.print(json(host, card, health, findings));
        } else {
          table.add(
              Vocabulary.HEALTH.word(health),
              host.getHost(),
              card.getCard().getPci(),
              card.getCard().getName(),
              card.getCard().getDriver(),
              card.getLink().hasGeneration() ? Pcie.describe(card.getLink()) : "",
              Units.gigabytesOrBlank(card.getToDevice().getBytesPerSecond()),
              Units.gigabytesOrBlank(card.getToHost().getBytesPerSecond()),
              ago(card.getMeasuredUnixMillis()),
              note(card, findings));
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

  private static JsonObject json(
      HostStatus host, CardStatus card, Health health, List<Finding> findings) {
    JsonObject json =
        new JsonObject()
            .put("type", "card")
            .put("host", host.getHost())
            .put("pci", card.getCard().getPci())
            .put("uuid", card.getCard().getUuid())
            .put("card", card.getCard().getName())
            .put("driver", card.getCard().getDriver())
            .put("health", Vocabulary.HEALTH.word(health))
            .put("status", Vocabulary.STATUS.word(card.getStatus()))
            .put("detail", card.getDetail())
            .put(
                "measured",
                card.getMeasuredUnixMillis() > 0,
                FindingText.time(card.getMeasuredUnixMillis()))
            .put(
                "last_contact",
                host.getLastContactUnixMillis() > 0,
                FindingText.time(host.getLastContactUnixMillis()))
            .put("link_gen", card.getLink().hasGeneration(), card.getLink().getGeneration())
            .put("link_width", card.getLink().hasWidth(), card.getLink().getWidth());
    ImmutableMap.of("host_to_device", card.getToDevice(), "device_to_host", card.getToHost())
        .forEach(
            (direction, level) ->
                json.put(
                        direction + "_bytes_per_second",
                        level.getBytesPerSecond() > 0,
                        Math.round(level.getBytesPerSecond()))
                    .put(
                        direction + "_baseline_bytes_per_second",
                        level.getBaselineBytesPerSecond() > 0,
                        Math.round(level.getBaselineBytesPerSecond())));
    return json.put("findings", findings.stream().map(FindingText::json).toList());
  }
}
