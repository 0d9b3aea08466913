package busgauge.deploy.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.io.KernelFiles;
import com.google.common.base.Stopwatch;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Times a collector's HTTP side, and reads its own meters. */
record Scraper(HostAndPort address) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Asks for gzip, as Prometheus does. */
  double seconds(String path) throws IOException, InterruptedException {
    Stopwatch watch = Stopwatch.createStarted();
    int status =
        CLIENT
            .send(
                request(path).header("Accept-Encoding", "gzip").build(),
                HttpResponse.BodyHandlers.discarding())
            .statusCode();
    if (status != 200) {
      throw new IOException(address + path + " answered " + status);
    }
    return watch.elapsed().toNanos() / 1e9;
  }

  double meter(String name) throws IOException, InterruptedException {
    return Double.parseDouble(
        KernelFiles.field(
            text("/metrics?shards=1024&shard=1"), "busgauge_collector_" + name + " "));
  }

  String text(String path) throws IOException, InterruptedException {
    return CLIENT.send(request(path).build(), HttpResponse.BodyHandlers.ofString()).body();
  }

  /** Asks for a page without gzip, and reads none of it. */
  Socket stall(String path) throws IOException {
    Socket socket = new Socket(address.getHost(), address.getPort());
    socket
        .getOutputStream()
        .write(("GET " + path + " HTTP/1.1\r\nHost: " + address + "\r\n\r\n").getBytes(UTF_8));
    return socket;
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + address + path));
  }
}
