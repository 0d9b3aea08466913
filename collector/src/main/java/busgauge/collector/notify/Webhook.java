package busgauge.collector.notify;

import busgauge.client.Secret;
import busgauge.format.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.util.List;

/** A chat's incoming webhook. Its URL is a secret, and is in no message. */
public final class Webhook {

  private final URI url;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Throws IllegalArgumentException. */
  public Webhook(Secret url) {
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
    int status =
        Requests.send(
            client,
            HttpRequest.newBuilder(url)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(message.toString())));
    if (status / 100 != 2) {
      throw new IOException("the webhook answered with HTTP status " + status);
    }
  }
}
