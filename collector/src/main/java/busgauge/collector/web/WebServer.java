package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.client.Secret;
import busgauge.collector.service.ServiceException;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.io.BaseEncoding;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.UrlEncoded;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** The collector's HTTP side. It changes nothing, and no thread waits for a client. */
public final class WebServer implements AutoCloseable {
  /** Held, because the logging system forgets the level of a logger that nobody holds. */
  private static final Logger JETTY = Logger.getLogger("org.eclipse.jetty");

  private static final Duration IDLE = Duration.ofMinutes(2);
  private static final int THREADS = 16;

  private final Server server = new Server(new QueuedThreadPool(THREADS, 4));
  private final ServerConnector connector;
  private final ReplyWriter writer = new ReplyWriter();
  private final @Nullable Secret secret;
  private final Routes routes;

  /** Binds, but answers only after {@link #start}. The health checks need no {@code secret}. */
  public WebServer(
      InetSocketAddress address, @Nullable SSLContext tls, @Nullable Secret secret, Routes routes)
      throws IOException {
    JETTY.setLevel(Level.WARNING);
    this.secret = secret;
    this.routes = routes;
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    SslContextFactory.Server certificate = null;
    if (tls != null) {
      certificate = new SslContextFactory.Server();
      certificate.setSslContext(tls);
      // Prometheus and the kubelet call by addresses that the certificate does not name.
      http.addCustomizer(new SecureRequestCustomizer(false));
    }
    connector =
        new ServerConnector(
            server,
            1,
            1,
            AbstractConnectionFactory.getFactories(certificate, new HttpConnectionFactory(http)));
    connector.setHost(address.getAddress().getHostAddress());
    connector.setPort(address.getPort());
    connector.setIdleTimeout(IDLE.toMillis());
    server.addConnector(connector);
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback done) {
            var unused =
                answer(request, response)
                    .thenAcceptAsync(
                        reply -> writer.send(reply, request, response, done), request.getContext());
            return true;
          }
        });
    connector.open();
  }

  public void start() {
    LifeCycle.start(server);
  }

  public int port() {
    return connector.getLocalPort();
  }

  private CompletableFuture<HttpReply> answer(Request request, Response response) {
    String path = Request.getPathInContext(request);
    if (!Set.of("GET", "HEAD").contains(request.getMethod())) {
      response.getHeaders().put("Allow", "GET, HEAD");
      return CompletableFuture.completedFuture(HttpReply.text(405, "read-only"));
    }
    if (secret != null && !path.startsWith("/-/") && !presents(request, secret)) {
      response.getHeaders().put("WWW-Authenticate", "Basic realm=\"busgauge\"");
      return CompletableFuture.completedFuture(
          HttpReply.text(
              401, "give the collector's HTTP token, as a bearer token or as any user's password"));
    }
    return routes.answer(path, () -> query(request));
  }

  private static WebQuery query(Request request) {
    ListMultimap<String, String> values = ArrayListMultimap.create();
    try {
      UrlEncoded.decodeTo(Strings.nullToEmpty(request.getHttpURI().getQuery()), values::put, UTF_8);
    } catch (IllegalArgumentException e) {
      throw ServiceException.invalid("the query is not properly encoded");
    }
    return new WebQuery(values);
  }

  private static boolean presents(Request request, Secret secret) {
    List<String> parts =
        Splitter.on(' ')
            .limit(2)
            .splitToList(Strings.nullToEmpty(request.getHeaders().get("Authorization")));
    String given = parts.get(parts.size() - 1);
    if (parts.get(0).equalsIgnoreCase("Basic") && BaseEncoding.base64().canDecode(given)) {
      String login = new String(BaseEncoding.base64().decode(given), UTF_8);
      given = login.substring(login.indexOf(':') + 1);
    }
    return MessageDigest.isEqual(given.getBytes(UTF_8), secret.reveal().getBytes(UTF_8));
  }

  @Override
  public void close() {
    LifeCycle.stop(server);
    routes.close();
  }
}
