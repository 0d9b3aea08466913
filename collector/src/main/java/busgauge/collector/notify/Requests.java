package busgauge.collector.notify;

import busgauge.cli.CommandFailure;
import busgauge.format.Units;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Makes an HTTP request that cannot hang, and whose failure does not repeat its URL. */
final class Requests {
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private Requests() {}

  static HttpResponse<Void> send(HttpClient client, HttpRequest.Builder request)
      throws IOException {
    CompletableFuture<HttpResponse<Void>> reply =
        client.sendAsync(request.timeout(PATIENCE).build(), HttpResponse.BodyHandlers.discarding());
    try {
      return reply.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new IOException(
          e.getCause() instanceof ConnectException
              ? "nothing answers at its address"
              : "it cannot be reached: " + CommandFailure.reason(e));
    } catch (TimeoutException e) {
      reply.cancel(true);
      throw new IOException("it gave no answer within " + Units.duration(PATIENCE));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("the collector is stopping");
    }
  }
}
