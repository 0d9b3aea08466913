package busgauge.deploy.whole;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Http;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Prometheus;
import busgauge.collector.rig.Stored;
import busgauge.collector.rig.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real launchers on PoCL, as far as Prometheus. */
class PipelineIT {
  @TempDir Path folder;

  @Test
  void prometheusAnswersForBandwidthByHostCardDriverAndFlag() throws Exception {
    int http = Child.freePort();
    String grpc = "127.0.0.1:" + Child.freePort();
    Path config =
        Files.writeString(
            folder.resolve("agent.yml"),
            "collector: " + grpc + "\nevery: 2s\nsize: 1MiB\ndevice-type: cpu");
    try (Child collector =
            Child.start(
                    Child.bin("busgauge-collector"),
                    "--data",
                    folder.resolve("data"),
                    "--grpc",
                    grpc,
                    "--http",
                    "127.0.0.1:" + http)
                .awaitLog("listening");
        Child agent =
            Child.start(
                Child.bin("busgauge-agent"),
                "run",
                "--config",
                config,
                "--state",
                folder.resolve("state"),
                "--host",
                "node1");
        Prometheus prometheus = new Prometheus(folder, Child.freePort(), http)) {
      JsonNode card =
          Child.run(Child.bin("busgauge-agent"), "devices", "--device-type", "cpu", "--json")
              .expect(0)
              .json()
              .get(0);
      Wait.until(
          () -> !prometheus.query("busgauge_card_runs_total{status='measured'} >= 3").isEmpty());
      String series =
          "busgauge_bandwidth_bytes_per_second{host='node1', card="
              + card.get("card")
              + ", driver="
              + card.get("driver")
              + "} > 0";
      assertThat(prometheus.query("count by (memory_flag) (" + series + ")"))
          .extracting(row -> row.at("/metric/memory_flag").asText())
          .contains("none", "alloc_host_ptr", "use_host_ptr");
      Prometheus.lint(Http.get(http, "/metrics").body(), folder);
      assertThat(agent.log() + collector.log()).doesNotContain("WARNING", "SEVERE");
      assertThat(Child.run(Child.bin("busgauge"), "status", "--collector", grpc).expect(0).out())
          .contains("node1");
    }
  }

  @Test
  void aRunWaitsInTheSpoolUntilACollectorHasIt() throws Exception {
    List<Object> once =
        List.of(
            Child.bin("busgauge-agent"),
            "run",
            "--once",
            "--state",
            folder,
            "--device-type",
            "cpu",
            "--profile",
            "quick",
            "--size",
            "1MiB",
            "--collector");
    Child.run(once, "127.0.0.1:" + Child.freePort()).refused(1, "Connection refused", "1 run kept");
    try (Lab lab = new Lab(Lab.sqlite(folder))) {
      Child.run(once, lab.route(null).address()).expect(0);
      assertThat(Stored.runs(lab.route(null))).hasSize(2);
    }
    assertThat(folder.resolve("spool")).isEmptyDirectory();
  }

  @Test
  void aLoneMachineWritesItsMetricsToATextFile() throws Exception {
    Path file = folder.resolve("busgauge.prom");
    Child.run(
            Child.bin("busgauge-agent"),
            "run",
            "--once",
            "--textfile",
            file,
            "--device-type",
            "cpu",
            "--size",
            "1MiB")
        .expect(0);
    assertThat(file)
        .content()
        .contains("busgauge_bandwidth_bytes_per_second{", "busgauge_card_info{");
    Prometheus.lint(Files.readString(file), folder);
  }
}
