package busgauge.collector.web;

import busgauge.client.Secret;
import busgauge.collector.service.ServiceException;
import busgauge.collector.store.DatabaseException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The collector's HTTP side. It changes nothing. */
public final class WebServer implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(WebServer.class.getName());
  private static final int THREADS = 32;

  static {
    // The JDK's server would otherwise let a client that stalls hold a thread for ever.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "120");
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
  }

  private interface Route {
    void answer(Exchange exchange) throws IOException;
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final @Nullable Secret secret;
  private final Map<String, Route> routes;

  /** Binds, but answers only after {@link #start}. The health checks need no {@code secret}. */
  public WebServer(
      InetSocketAddress address,
      @Nullable SSLContext tls,
      @Nullable Secret secret,
      BooleanSupplier ready,
      Scrape scrape,
      Pages pages)
      throws IOException {
    if (tls == null) {
      server = HttpServer.create(address, 0);
    } else {
      HttpsServer secure = HttpsServer.create(address, 0);
      secure.setHttpsConfigurator(new HttpsConfigurator(tls));
      server = secure;
    }
    this.secret = secret;
    server.setExecutor(threads);
    server.createContext("/", this::route);
    routes =
        Map.of(
            "/", exchange -> exchange.html(pages.fleet(exchange)),
            "/card", exchange -> exchange.html(pages.card(exchange)),
            "/compare", exchange -> exchange.html(pages.sideBySide()),
            "/metrics", scrape::answer,
            "/-/healthy", exchange -> exchange.text(200, "healthy"),
            "/-/ready",
                exchange ->
                    exchange.text(
                        ready.getAsBoolean() ? 200 : 503,
                        ready.getAsBoolean() ? "ready" : "the database fails"));
  }

  public void start() {
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  private void route(HttpExchange http) throws IOException {
    Exchange exchange = new Exchange(http);
    String path = http.getRequestURI().getPath();
    Route route = routes.get(path);
    try {
      if (!Set.of("GET", "HEAD").contains(http.getRequestMethod())) {
        http.getResponseHeaders().set("Allow", "GET, HEAD");
        exchange.text(405, "read-only");
      } else if (route == null) {
        exchange.text(404, "not found");
      } else if (secret != null && !path.startsWith("/-/") && !exchange.presents(secret)) {
        http.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"busgauge\"");
        exchange.text(
            401, "give the collector's HTTP token, as a bearer token or as any user's password");
      } else {
        route.answer(exchange);
      }
    } catch (ServiceException e) {
      exchange.text(
          e.kind() == ServiceException.Kind.NOT_FOUND ? 404 : 400, String.valueOf(e.getMessage()));
    } catch (DatabaseException e) {
      exchange.text(503, "the database fails");
    } catch (RuntimeException e) {
      LOG.log(Level.SEVERE, "cannot answer for " + path, e);
      exchange.text(500, "the collector failed; see its log");
    }
    // Not after a failure in mid-answer, which must not look like a whole one.
    http.close();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
