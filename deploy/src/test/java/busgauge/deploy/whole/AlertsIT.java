package busgauge.deploy.whole;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.client.Secret;
import busgauge.collector.notify.Webhook;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Prometheus;
import busgauge.collector.rig.Receiver;
import busgauge.collector.rig.Wait;
import busgauge.collector.server.ServerSettings;
import busgauge.collector.simulate.SimulatedCard;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

class AlertsIT {
  private static final Path RULES = Path.of("prometheus/rules.yml");

  @TempDir Path folder;

  @Test
  void theRulesPassTheirCases() throws Exception {
    Child.run(Child.find("promtool"), "test", "rules", "src/test/resources/rules-test.yml")
        .expect(0);
  }

  @Test
  void eachAlertHasACaseThatFiresOneThatDoesNotAndARunbookSection() throws Exception {
    String cases = Files.readString(Path.of("src/test/resources/rules-test.yml"));
    List<String> alerts =
        Pattern.compile("- alert: (\\w+)")
            .matcher(Files.readString(RULES))
            .results()
            .map(match -> match.group(1))
            .toList();
    assertThat(alerts).isNotEmpty();
    for (String alert : alerts) {
      assertThat(cases)
          .containsPattern("alertname: " + alert + "\\s+exp_alerts: \\[]")
          .containsPattern("alertname: " + alert + "\\s+exp_alerts:\n");
      assertThat(RULES).content().contains("runbook#" + alert.toLowerCase(Locale.ROOT) + "'");
      assertThat(Path.of("../docs/runbook.md")).content().contains("\n## " + alert + "\n");
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "slow", matches = "true")
  void aBadDriverOnFiveHostsAndTwoCollectorsNotifiesOnce() throws Exception {
    int port = Child.freePort();
    String url = Lab.sqlite(folder);
    try (Receiver all = new Receiver();
        Lab lab = new Lab(url);
        Lab replica = new Lab(url);
        Child alertmanager = alertmanager(port, all, all);
        Prometheus prometheus = new Prometheus(folder, port, lab.httpPort(), replica.httpPort())) {
      alertmanager.awaitLog("Listening on");
      List<SimulatedCard> cards = Lab.cards(7);
      lab.rounds(6, cards);
      cards.subList(0, 3).forEach(Lab::installBadDriver);
      lab.rounds(3, cards);
      Wait.until(() -> !all.messages.isEmpty());

      // The rollout goes on, and Alertmanager gets several chances to speak again.
      cards.subList(3, 5).forEach(Lab::installBadDriver);
      lab.rounds(3, cards);
      Wait.until(
          () ->
              !prometheus
                  .query("count(count_over_time(busgauge:finding_open[1m]) > 5) == 5")
                  .isEmpty());
      assertThat(all.messages).hasSize(1);
      assertThat(all.messages.get(0).at("/commonAnnotations/summary").asText())
          .startsWith("Pinned downloads fell 14% on ")
          .endsWith("; cause driver 575.51.03");
    }
  }

  /** On the shipped configuration, with its example of a route turned on. */
  private Child alertmanager(int port, Receiver lab, Receiver rack) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("alertmanager.yml"),
            Files.readString(Path.of("prometheus/alertmanager.yml"))
                    .replace("http://127.0.0.1:5001/", lab.url())
                    .replaceAll("# (routes:|  - \\{)", "$1")
                    .replaceAll("(group_wait|group_interval): \\w+", "$1: 1s")
                + "  - {name: rack-3, webhook_configs: [{url: '"
                + rack.url()
                + "'}]}\n");
    return Child.start(
        Child.find("prometheus-alertmanager"),
        "--config.file=" + config,
        "--storage.path=" + folder,
        "--web.listen-address=127.0.0.1:" + port,
        "--cluster.listen-address=");
  }

  @Test
  void theDemoFleetsAlertsAreRoutedByRackSayWhatToDoAndTheirLinksOpen() throws Exception {
    int port = Child.freePort();
    try (Receiver rest = new Receiver();
        Receiver rack = new Receiver();
        Receiver chat = new Receiver();
        Lab lab =
            new Lab(
                Lab.sqlite(folder),
                null,
                null,
                new ServerSettings.Notifications(
                    "", new Webhook(new Secret(chat.url())), Duration.ofMinutes(2), null));
        Child alertmanager = alertmanager(port, rest, rack)) {
      alertmanager.awaitLog("Listening on");
      lab.importDemo(folder);
      try (Prometheus unused = new Prometheus(folder, port, lab.httpPort())) {
        Wait.until(
            () -> {
              lab.pass(Duration.ofSeconds(10));
              return rest.messages.size() >= 3
                  && !rack.messages.isEmpty()
                  && !chat.messages.isEmpty();
            });
      }
      assertThat(rack.messages)
          .map(message -> message.at("/commonAnnotations/summary").asText())
          .containsExactly(
              "Pinned downloads fall short by 28% on 3 hosts: sim-22, sim-23, sim-24; cause chipset"
                  + " 1022:1483");
      assertThat(rest.messages)
          .map(message -> message.at("/commonLabels/rack").asText())
          .containsExactlyInAnyOrder("r1", "r2", "r2");
      for (JsonNode message : Iterables.concat(rest.messages, rack.messages)) {
        assertThat(message.at("/commonAnnotations/description").asText())
            .matches("Since \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d UTC.*\\. [A-Z].*\\. http.*");
      }
      String said =
          Stream.of(rest, rack, chat)
              .flatMap(receiver -> receiver.messages.stream())
              .map(JsonNode::toString)
              .collect(joining());
      List<MatchResult> links =
          Pattern.compile(":" + lab.httpPort() + "(/[\\w?=]+)#?(\\w*)")
              .matcher(said)
              .results()
              .toList();
      assertThat(links).hasSizeGreaterThan(12);
      for (MatchResult link : links) {
        assertThat(lab.get(link.group(1)))
            .contains(link.group(2).isEmpty() ? "Next:" : "id=\"" + link.group(2) + "\"");
      }
      Files.writeString(Path.of("target/demo-messages.json"), said);
    }
  }
}
