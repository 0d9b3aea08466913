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
  public volatile String retryAfter = "0";

  /** A message with this text in it gets status 400. */
  public volatile String forbidden = "\0";

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  public Receiver() throws IOException {
    server.createContext(
        "/",
        exchange -> {
          String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          boolean taken = !down && !body.contains(forbidden);
          if (taken) {
            messages.add(Result.parse(body));
          } else {
            refused.incrementAndGet();
          }
          exchange.getResponseHeaders().add("Retry-After", retryAfter);
          exchange.sendResponseHeaders(taken ? 200 : down ? 503 : 400, -1);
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
