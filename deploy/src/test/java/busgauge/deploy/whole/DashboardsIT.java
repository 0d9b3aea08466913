package busgauge.deploy.whole;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Prometheus;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Wait;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.io.KernelFiles;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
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
        for (Map.Entry<String, String> variable : VARIABLES.entrySet()) {
          query = query.replace(variable.getKey(), variable.getValue());
        }
        queries.add(query.replaceFirst("^label_values\\((.*), (\\w+)\\)$", "group by ($2) ($1)"));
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
      lab.rounds(6, cards);
      Wait.until(() -> prometheus.query("busgauge_card_info offset 3s").size() == 12);
      cards.subList(0, 3).forEach(Lab::installBadDriver);
      lab.rounds(3, cards);
      Wait.until(() -> prometheus.query("busgauge_fleet_finding_hosts offset 2s").size() == 2);

      assertThat(queries()).hasSizeGreaterThan(40);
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
}
