package busgauge.collector.notify;

import busgauge.client.Secret;
import busgauge.format.JsonObject;
import java.io.IOException;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A chat's incoming webhook. Its URL is a secret, and is in no message. */
public final class Webhook {

  private final URI url;
  private final ProxyVariables proxies;
  private @Nullable HttpClient client;

  /** Throws IllegalArgumentException. */
  public Webhook(Secret url) {
    this(url, System.getenv());
  }

  Webhook(Secret url, Map<String, String> environment) {
    proxies = new ProxyVariables(environment);
    try {
      this.url = HttpRequest.newBuilder(new URI(url.reveal())).build().uri();
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw new IllegalArgumentException("it is no http:// or https:// URL");
    }
  }

  /** Posts a message that says only that it is a test. */
  public void test() throws IOException {
    post(
        new JsonObject()
            .put("text", "This is a test from busgauge. Findings will be posted here.")
            .put("findings", List.of()));
  }

  void post(JsonObject message) throws IOException {
    HttpResponse<Void> reply =
        Requests.send(
            client(),
            HttpRequest.newBuilder(url)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(message.toString())));
    if (reply.statusCode() / 100 != 2) {
      throw new WebhookRefusal(reply);
    }
  }

  /** A proxy that cannot be used fails the posts, and does not keep the collector from starting. */
  private synchronized HttpClient client() throws IOException {
    if (client == null) {
      HttpClient.Builder builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
      try {
        proxies.proxyFor(url).map(ProxySelector::of).ifPresent(builder::proxy);
      } catch (IllegalArgumentException e) {
        throw new IOException(e.getMessage(), e);
      }
      client = builder.build();
    }
    return client;
  }
}
