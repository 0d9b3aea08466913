package busgauge.collector.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A real Prometheus, on the project's own configuration and rules with shorter intervals. */
public final class Prometheus implements AutoCloseable {
  private final int port = Child.freePort();
  private final Child process;

  /** {@code collectors} are HTTP ports. */
  public Prometheus(Path folder, int alertmanager, int... collectors) throws IOException {
    Files.writeString(
        folder.resolve("rules.yml"),
        Files.readString(Child.HOME.resolve("share/prometheus/rules.yml"))
            .replace("for: 5m", "for: 1s"));
    Path config =
        Files.writeString(
            folder.resolve("prometheus.yml"),
            Files.readString(Child.HOME.resolve("share/prometheus/prometheus.yml"))
                .replace("_interval: 1m", "_interval: 1s")
                .replace(":9093", ":" + alertmanager)
                .replace(
                    "\"127.0.0.1:9470\"",
                    Arrays.stream(collectors)
                        .mapToObj(http -> "\"127.0.0.1:" + http + "\"")
                        .collect(joining(", "))));
    process =
        Child.start(
                Child.find("prometheus"),
                "--config.file=" + config,
                "--storage.tsdb.path=" + folder.resolve("tsdb"),
                "--web.listen-address=127.0.0.1:" + port)
            .awaitLog("ready to receive web requests");
  }

  public List<JsonNode> query(String promql) throws IOException, InterruptedException {
    HttpResponse<String> reply =
        Http.get(port, "/api/v1/query?query=" + URLEncoder.encode(promql, UTF_8));
    assertThat(reply.statusCode()).as(promql + ": " + reply.body()).isEqualTo(200);
    return ImmutableList.copyOf(Result.parse(reply.body()).at("/data/result"));
  }

  /** Fails on anything that {@code promtool check metrics} objects to. */
  public static void lint(String metrics, Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("scrape.txt"), metrics);
    Result result =
        Child.run("sh", "-c", "\"$0\" check metrics <\"$1\"", Child.find("promtool"), file)
            .expect(0);
    assertThat(result.out() + result.err()).isEmpty();
  }

  @Override
  public void close() {
    process.close();
  }
}
