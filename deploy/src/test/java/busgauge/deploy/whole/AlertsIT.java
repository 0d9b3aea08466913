package busgauge.deploy.whole;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Prometheus;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Wait;
import busgauge.collector.simulate.SimulatedCard;
import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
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
      assertThat(RULES).content().contains("runbook.md#" + alert.toLowerCase(Locale.ROOT) + "'");
      assertThat(Path.of("../docs/runbook.md")).content().contains("\n## " + alert + "\n");
    }
  }

  @Test
  void aBadDriverOnFiveHostsAndTwoCollectorsNotifiesOnce() throws Exception {
    List<JsonNode> notifications = new CopyOnWriteArrayList<>();
    HttpServer webhook =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    webhook.createContext(
        "/",
        exchange -> {
          notifications.add(
              Result.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    webhook.start();
    int port = Child.freePort();
    Path config =
        Files.writeString(
            folder.resolve("alertmanager.yml"),
            Files.readString(Path.of("prometheus/alertmanager.yml"))
                .replace(":5001", ":" + webhook.getAddress().getPort())
                .replaceAll("(group_wait|group_interval): \\w+", "$1: 1s"));
    String url = Lab.sqlite(folder);
    try (Lab lab = new Lab(url);
        Lab replica = new Lab(url);
        Child alertmanager =
            Child.start(
                Child.find("prometheus-alertmanager"),
                "--config.file=" + config,
                "--storage.path=" + folder,
                "--web.listen-address=127.0.0.1:" + port,
                "--cluster.listen-address=");
        Prometheus prometheus = new Prometheus(folder, port, lab.httpPort(), replica.httpPort())) {
      alertmanager.awaitLog("Listening on");
      List<SimulatedCard> cards = Lab.cards(7);
      lab.rounds(6, cards);
      cards.subList(0, 3).forEach(Lab::installBadDriver);
      lab.rounds(3, cards);
      Wait.until(() -> !notifications.isEmpty());
      // The rollout goes on, and Alertmanager gets several chances to speak again.
      cards.subList(3, 5).forEach(Lab::installBadDriver);
      lab.rounds(3, cards);
      Wait.until(
          () ->
              !prometheus
                  .query("count(count_over_time(busgauge:finding_open[1m]) > 5) == 5")
                  .isEmpty());
      assertThat(notifications).hasSize(1);
      assertThat(notifications.get(0).at("/commonAnnotations/summary").asText())
          .isEqualTo("The driver 575.51.03 harms GPU transfers");
    } finally {
      webhook.stop(0);
    }
  }
}
