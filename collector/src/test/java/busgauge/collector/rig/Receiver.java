package busgauge.collector.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A webhook on loopback that keeps what it is sent. */
public final class Receiver implements AutoCloseable {
  public final List<JsonNode> messages = new CopyOnWriteArrayList<>();
  public final AtomicInteger refused = new AtomicInteger();
  public volatile boolean down;

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  public Receiver() throws IOException {
    server.createContext(
        "/",
        exchange -> {
          boolean taken = !down;
          if (taken) {
            messages.add(Result.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
          } else {
            refused.incrementAndGet();
          }
          exchange.sendResponseHeaders(taken ? 200 : 503, -1);
          exchange.close();
        });
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/hooks/secret-part";
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
