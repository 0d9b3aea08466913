package busgauge.collector.web;

import static java.util.Objects.requireNonNullElse;

import busgauge.format.Units;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Sends answers without waiting for clients. Where unread ones take too much memory, the oldest is
 * cut off. Thread-safe.
 */
final class ReplyWriter {
  private static final long MOST_UNREAD_BYTES = 128 * Units.MIB;
  private static final int CHUNK_BYTES = 1 << 16;

  private final Map<EndPoint, Integer> unread = new LinkedHashMap<>();
  private long unreadBytes;

  void send(HttpReply reply, Request request, Response response, Callback done) {
    response.setStatus(reply.status());
    HttpFields.Mutable headers = response.getHeaders();
    headers
        .put("Content-Type", reply.type())
        .put("X-Content-Type-Options", "nosniff")
        .put("Cache-Control", "no-store")
        .put(
            "Content-Security-Policy",
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'");
    EndPoint client = request.getConnectionMetaData().getConnection().getEndPoint();
    hold(client, reply.gzipped().capacity()).forEach(EndPoint::close);
    Callback released = Callback.from(() -> release(client), done);
    if (request.getHeaders().getQualityCSV("Accept-Encoding").contains("gzip")) {
      headers.put("Content-Encoding", "gzip");
      response.write(true, reply.gzipped().duplicate(), released);
      return;
    }
    try {
      Content.copy(
          Content.Source.from(
              new ByteBufferPool.Sized(
                  request.getComponents().getByteBufferPool(), false, CHUNK_BYTES),
              reply.plain()),
          response,
          released);
    } catch (IOException e) {
      released.failed(e);
    }
  }

  /** Returns the clients to cut off. */
  private synchronized List<EndPoint> hold(EndPoint client, int bytes) {
    List<EndPoint> oldest = new ArrayList<>();
    while (unreadBytes + bytes > MOST_UNREAD_BYTES && !unread.isEmpty()) {
      oldest.add(unread.keySet().iterator().next());
      release(oldest.get(oldest.size() - 1));
    }
    unread.put(client, bytes);
    unreadBytes += bytes;
    return oldest;
  }

  private synchronized void release(EndPoint client) {
    unreadBytes -= requireNonNullElse(unread.remove(client), 0);
  }
}
