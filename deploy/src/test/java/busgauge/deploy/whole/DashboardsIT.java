package busgauge.deploy.whole;

import static busgauge.v1.Method.METHOD_PING_PONG;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.AgentLink;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Prometheus;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Wait;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.model.SeriesKeys;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DashboardsIT {
  private static final Map<String, String> VARIABLES =
      Map.of(
          "$host",
          ".*",
          "$card",
          ".*",
          "$driver",
          ".*",
          "$pci",
          ".*",
          "$memory_flag",
          ".*",
          "$__rate_interval",
          "1m",
          "$__range",
          "1m",
          "offset 5m",
          "offset 2s");

  @TempDir Path folder;

  /** Of panels, annotations and variables, with every filter at All. */
  private static Set<String> queries() throws IOException {
    Set<String> queries = new TreeSet<>();
    for (Path file : KernelFiles.list(Path.of("grafana/dashboards"))) {
      JsonNode dashboard = Result.parse(Files.readString(file));
      for (String query :
          Iterables.concat(
              dashboard.findValuesAsText("expr"), dashboard.findValuesAsText("query"))) {
        queries.add(
            filled(query).replaceFirst("^label_values\\((.*), (\\w+)\\)$", "group by ($2) ($1)"));
      }
    }
    queries.remove("prometheus");
    return queries;
  }

  @Test
  void everyQueryReturnsDataAndCountsNothingTwiceWithAReplica() throws Exception {
    String url = Lab.sqlite(folder);
    try (Lab lab = new Lab(url);
        Lab replica = new Lab(url);
        Prometheus prometheus =
            new Prometheus(folder, Child.freePort(), lab.httpPort(), replica.httpPort())) {
      List<SimulatedCard> cards = Lab.cards(6);
      cards.forEach(card -> card.facts.getLinkBuilder().setCorrectableErrors(0));
      cards.get(5).facts.getLinkBuilder().setCardGeneration(6).setCardWidth(16);
      SimulatedMachine machine = new SimulatedMachine("whole", 2, "Simulated", 5);
      AgentLink agent =
          lab.connect(lab.route(null), null, lab.heartbeat("whole").setOffForSeconds(1 << 20));
      machine.round(lab.now(), series -> 1).forEach(run -> agent.deliver(withEverySeries(run)));
      lab.rounds(6, cards);
      Wait.until(() -> prometheus.query("busgauge_card_info offset 3s").size() == 16);
      cards.subList(0, 3).forEach(Lab::installBadDriver);
      lab.rounds(3, cards);
      Wait.until(() -> prometheus.query("busgauge_fleet_finding_hosts offset 2s").size() == 2);

      assertThat(queries()).hasSizeGreaterThan(40);
      for (Path file : KernelFiles.list(Path.of("grafana/dashboards"))) {
        for (JsonNode panel : Result.parse(Files.readString(file)).get("panels")) {
          assertThat(legends(panel, prometheus, file.endsWith("host.json") ? "whole" : ".*"))
              .as(panel.get("title").asText())
              .doesNotHaveDuplicates();
        }
      }
      for (String query : queries()) {
        assertThat(prometheus.query("last_over_time((" + query + ")[1m:1s])"))
            .as(query)
            .isNotEmpty();
        if (!query.contains("busgauge_collector_")
            && !query.contains("time()")
            && !query.matches(".*(top|bottom)k\\(15.*")) {
          String alone =
              query
                  .replaceAll("(busgauge_\\w+)(?![\\w{])", "$1{}")
                  .replace("{", "{instance='127.0.0.1:" + lab.httpPort() + "',");
          assertThat(prometheus.query("(" + query + ") unless (" + query + ") == (" + alone + ")"))
              .as(query)
              .isEmpty();
        }
      }
    }
  }

  private static String filled(String query) {
    for (Map.Entry<String, String> variable : VARIABLES.entrySet()) {
      query = query.replace(variable.getKey(), variable.getValue());
    }
    return query;
  }

  /** With a second size, the link alone and the host's load. */
  private static Run withEverySeries(Run run) {
    Run.Builder more = run.toBuilder();
    more.getConditionsBuilder().setHostLoadRatio(0.01);
    run.getMeasurementsList().stream()
        .filter(
            row ->
                row.getSeries().getSizeBytes() == SimulatedCard.SIZE_BYTES
                    && !SeriesKeys.ofWholeMachine(row.getSeries()))
        .forEach(
            row ->
                more.addMeasurements(
                    row.toBuilder()
                        .setSeries(row.getSeries().toBuilder().setSizeBytes(16 * Units.MIB))));
    Measurement pinned = run.getMeasurements(0);
    return more.addMeasurements(
            pinned.toBuilder()
                .setSeries(pinned.getSeries().toBuilder().setMethod(METHOD_PING_PONG)))
        .build();
  }

  private static List<String> legends(JsonNode panel, Prometheus prometheus, String host)
      throws Exception {
    List<String> legends = new ArrayList<>();
    for (JsonNode target : panel.path("targets")) {
      for (JsonNode series :
          target.has("legendFormat")
              ? prometheus.query(filled(target.get("expr").asText().replace("$host", host)))
              : List.<JsonNode>of()) {
        legends.add(
            Pattern.compile("\\{\\{(\\w+)}}")
                .matcher(target.get("legendFormat").asText())
                .replaceAll(label -> series.get("metric").path(label.group(1)).asText()));
      }
    }
    return legends;
  }
}
