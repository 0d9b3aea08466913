package busgauge.collector.notify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.access.SecretsFolder;
import busgauge.collector.access.ServerIdentity;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.WithCore;
import busgauge.collector.server.CollectorMain;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Against a stand-in for Kubernetes' API. */
class NodeConditionsIT extends WithCore {
  @Test
  void aNodeHasTheConditionWhileItsHostHasAFinding() throws Exception {
    Result.of(CollectorMain.program(), "init", "--secrets", folder).expect(0);
    SecretsFolder secrets = new SecretsFolder(folder);
    Files.copy(secrets.authority(), folder.resolve("ca.crt"));
    Files.writeString(folder.resolve("token"), "abc\n");
    List<String> calls = new CopyOnWriteArrayList<>();
    HttpsServer api =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    api.setHttpsConfigurator(
        new HttpsConfigurator(new ServerIdentity(secrets.certificate(), secrets.key()).forHttp()));
    api.createContext(
        "/",
        exchange -> {
          calls.add(
              exchange.getRequestHeaders().getFirst("Authorization")
                  + " "
                  + exchange.getRequestURI()
                  + " "
                  + Result.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8))
                      .at("/status/conditions/0/status")
                      .asText());
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    api.start();
    try {
      NodeConditions nodes =
          new NodeConditions(
              new NodeConditions.Cluster(
                  "GpuTransferProblem",
                  URI.create("https://127.0.0.1:" + api.getAddress().getPort()),
                  folder));
      fleetWithABadDriver();
      core.rounds(1, List.of(Lab.card("../pods")));
      nodes.step(core.ledger.snapshot(), core.now.toEpochMilli());
      assertThat(calls)
          .hasSize(4)
          .contains(
              "Bearer abc /api/v1/nodes/h1/status True",
              "Bearer abc /api/v1/nodes/h4/status False");
      calls.clear();
      core.retire("h1");
      nodes.step(core.ledger.snapshot(), core.now.toEpochMilli());
      assertThat(calls).containsExactly("Bearer abc /api/v1/nodes/h1/status False");
    } finally {
      api.stop(0);
    }
  }
}
