package busgauge.collector.web;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.client.Secret;
import busgauge.collector.notify.Webhook;
import busgauge.collector.rig.Chromium;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Receiver;
import busgauge.collector.rig.Wait;
import busgauge.collector.server.ServerSettings;
import busgauge.collector.simulate.SimulatedCard;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.MoreCollectors;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;

/** One incident from its opening to its closing, as every view tells it. */
class IncidentIT {
  @TempDir Path folder;
  private final List<SimulatedCard> cards = new ArrayList<>(Lab.cards(8));
  private Receiver chat;
  private Lab lab;
  private ChromeDriver browser;
  private String link;
  private String id;

  @BeforeEach
  void start() throws IOException {
    chat = new Receiver();
    lab =
        new Lab(
            Lab.sqlite(folder),
            null,
            null,
            new ServerSettings.Notifications(
                "http://c", new Webhook(new Secret(chat.url())), Duration.ofMinutes(2), null));
    browser = Chromium.start();
  }

  @AfterEach
  void stop() {
    browser.quit();
    lab.close();
    chat.close();
  }

  @Test
  void everyViewGivesTheSameIdHostsAndFigures() throws Exception {
    lab.rounds(30, cards);
    cards.subList(0, 3).forEach(Lab::installBadDriver);
    lab.rounds(3, cards);
    JsonNode opening = message("Pinned downloads fell 14% on 3 hosts");
    id = opening.at("/findings/0/id").asText();
    link = opening.at("/findings/0/url").asText().replace("http://c", "");
    assertThat(opening.get("text").asText()).contains(link);
    assertThat(agree("opened", "h1", "h2", "h3"))
        .contains("went from 570.86.15 to 575.51.03", "onset");

    cards.subList(3, 6).forEach(Lab::installBadDriver);
    cards.get(5).scale(series -> series.getDirection() == DIRECTION_DEVICE_TO_HOST, 0.6);
    lab.rounds(3, cards);
    JsonNode spread = message("Spreading: Pinned downloads fell 14% on 6 hosts");
    assertThat(spread.at("/findings/0/id").asText()).isEqualTo(id);
    agree("spread", "h1", "h2", "h3", "h4", "h5", "h6");

    lab.busgauge("accept", "h2", "--reason", "only used for inference").expect(0);
    lab.busgauge("pause", "h3", "--until", "2030-01-01", "--reason", "new fans").expect(0);
    assertThat(agree("accepted", "h1", "h3", "h4", "h5", "h6"))
        .contains(
            "accept h2, by " + System.getProperty("user.name"),
            "only used for inference",
            "paused by",
            "new fans");

    lab.busgauge("resume", "h3").expect(0);
    lab.busgauge("undo", "1").expect(0);
    agree("undone", "h1", "h2", "h3", "h4", "h5", "h6");

    rollBack(0, 2);
    lab.rounds(4, cards);
    assertThat(agree("partly-rolled-back", "h3", "h4", "h5", "h6"))
        .contains("2 of its 6 hosts have left it", "the bandwidth is back");

    rollBack(2, 5);
    lab.rounds(4, cards);
    rollBack(5, 6);
    lab.rounds(1, cards);
    assertThat(page("recovering")).contains("It is recovering.");
    lab.rounds(13, cards);
    JsonNode closing =
        message("Closed: Pinned downloads fell 14% on 6 hosts (h1, h2, h3, h4, h5, h6)");
    assertThat(closing.at("/findings/0/id").asText()).isEqualTo(id);
    assertThat(page("closed")).contains("harmed 6 hosts", "lost 14%, from 53.24 to 45.79", "h6");
    assertThat(lab.busgauge("findings", "--all").out().lines().skip(1))
        .singleElement()
        .asString()
        .contains(id, "6 hosts");
    assertThat(lab.get("/findings")).containsOnlyOnce("data-name=\"lasted\"").contains(id);
    assertThat(lab.samples("")).noneMatch(sample -> sample.contains("finding_"));
  }

  private void rollBack(int from, int to) {
    for (int i = from; i < to; i++) {
      cards.set(i, Lab.card("h" + (i + 1)));
    }
  }

  /** Lets the wait pass, and takes the one message that there must be. */
  private JsonNode message(String beginning) throws Exception {
    Wait.until(
        () -> {
          lab.pass(Duration.ofSeconds(5));
          return !chat.messages.isEmpty();
        });
    assertThat(chat.messages).hasSize(1);
    JsonNode message = chat.messages.remove(0);
    assertThat(message.get("text").asText()).startsWith(beginning);
    return message;
  }

  /** Follows the chat's link on a phone, and returns what it says. */
  private String page(String step) throws IOException {
    Chromium.setWidth(browser, 390);
    browser.get("http://127.0.0.1:" + lab.httpPort() + link);
    assertThat(browser.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
        .isEqualTo(true);
    Chromium.photograph(browser, "incident-" + step);
    return browser.findElement(By.tagName("main")).getText();
  }

  private String agree(String step, String... hosts) throws Exception {
    List<JsonNode> open = lab.busgauge("findings", "--json").json();
    assertThat(open)
        .filteredOn(finding -> !finding.get("host").isNull())
        .map(finding -> finding.get("host").asText())
        .containsExactly(hosts);
    JsonNode wide =
        open.stream()
            .filter(finding -> finding.get("host").isNull())
            .collect(MoreCollectors.onlyElement());
    assertThat(wide.get("id").asText()).isEqualTo(id);
    assertThat(wide.get("hosts").asInt()).isEqualTo(hosts.length);
    String evidence = wide.get("evidence").asText();
    assertThat(evidence).contains(hosts.length + " hosts", "lost 14%, from 53.24 to 45.79");
    assertThat(lab.busgauge("status").out()).contains(evidence);
    assertThat(lab.get("/api/v1/findings")).contains(id, evidence);
    assertThat(lab.get("/")).contains(id, evidence);
    List<String> samples = lab.samples("");
    assertThat(value(samples, "busgauge_fleet_finding_hosts{")).isEqualTo(hosts.length);
    assertThat(value(samples, "busgauge_finding_after_bytes_per_second{id=\"" + id))
        .isEqualTo(wide.get("after_bytes_per_second").asDouble());
    String page = page(step);
    assertThat(page).contains(id, evidence).contains(hosts);
    return page;
  }

  private static double value(List<String> samples, String beginning) {
    String sample =
        samples.stream()
            .filter(line -> line.startsWith(beginning))
            .collect(MoreCollectors.onlyElement());
    return Double.parseDouble(sample.substring(sample.lastIndexOf(' ')));
  }
}
