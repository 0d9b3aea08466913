package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.client.Secret;
import busgauge.collector.rig.Http;
import busgauge.collector.rig.Lab;
import busgauge.collector.simulate.SimulatedCard;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebServerIT {
  @TempDir Path folder;

  @Test
  void clientsThatStallOrSendHalfARequestHoldUpNoOther() throws Exception {
    List<Socket> stalled = new ArrayList<>();
    try (Lab lab = new Lab(Lab.sqlite(folder))) {
      // Enough for a scrape not to fit in the sockets' buffers.
      lab.rounds(
          1,
          IntStream.range(0, 600)
              .mapToObj(
                  i ->
                      new SimulatedCard(
                          "h" + i / 60,
                          String.format("0000:%02x:00.0", i % 60),
                          "Simulated ".repeat(20),
                          5,
                          16))
              .toList());
      for (int i = 0; i < 80; i++) {
        Socket socket = new Socket();
        stalled.add(socket);
        socket.setReceiveBufferSize(1024);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), lab.httpPort()));
        socket
            .getOutputStream()
            .write(
                ("GET /metrics HTTP/1.1\r\nHost: a\r\n" + (i % 2 == 0 ? "\r\n" : ""))
                    .getBytes(UTF_8));
      }
      // Each of these has had the start of its answer, so none is merely waiting for its turn.
      for (int i = 0; i < 80; i += 2) {
        assertThat(stalled.get(i).getInputStream().read()).isEqualTo('H');
      }
      assertThat(lab.get("/-/healthy")).isEqualTo("healthy\n");
      assertThat(lab.get("/metrics")).hasSizeGreaterThan(8 << 20).endsWith("\n");
      assertThat(lab.get("/")).contains("600 cards");
    } finally {
      for (Socket socket : stalled) {
        socket.close();
      }
    }
  }

  @Test
  void theJsonIsUnderTheSameTokenAndErrorsHaveTheirCallersForm() throws Exception {
    try (Lab lab = new Lab(Lab.sqlite(folder), null, new Secret("abc"))) {
      assertThat(Http.get(lab.httpPort(), "/api/v1/cards").statusCode()).isEqualTo(401);
      for (Map.Entry<String, String> path :
          Map.of(
                  "/api/v1/cards",
                  "[]",
                  "/api/v1/log?since=soon",
                  "{\"error\":\"since must be",
                  "/a/b",
                  "href=\"../\"",
                  "/metrics?shard=1",
                  "give both")
              .entrySet()) {
        assertThat(
                Http.send(
                        Http.to(lab.httpPort(), path.getKey())
                            .header("Authorization", "Bearer abc"))
                    .body())
            .contains(path.getValue());
      }
    }
  }
}
