package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.client.Secret;
import busgauge.collector.service.ServiceException;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Ints;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** One HTTP request and its answer. */
record Exchange(HttpExchange http) {
  /** Empty where the query has none. */
  String parameter(String name) {
    return Splitter.on('&')
        .splitToStream(Strings.nullToEmpty(http.getRequestURI().getRawQuery()))
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
        .findFirst()
        .orElse("");
  }

  int number(String name, int absent, int least, int most) {
    Integer number =
        parameter(name).isEmpty() ? Integer.valueOf(absent) : Ints.tryParse(parameter(name));
    if (number == null || number < least || number > most) {
      throw ServiceException.invalid(name + " must be a number from " + least + " to " + most);
    }
    return number;
  }

  String header(String name) {
    return Strings.nullToEmpty(http.getRequestHeaders().getFirst(name));
  }

  boolean presents(Secret secret) {
    List<String> parts = Splitter.on(' ').limit(2).splitToList(header("Authorization"));
    String given = parts.get(parts.size() - 1);
    if (parts.get(0).equalsIgnoreCase("Basic") && BaseEncoding.base64().canDecode(given)) {
      String login = new String(BaseEncoding.base64().decode(given), UTF_8);
      given = login.substring(login.indexOf(':') + 1);
    }
    return MessageDigest.isEqual(given.getBytes(UTF_8), secret.reveal().getBytes(UTF_8));
  }

  void text(int status, String text) throws IOException {
    send(status, "text/plain", text + "\n");
  }

  void html(String page) throws IOException {
    http.getResponseHeaders()
        .set(
            "Content-Security-Policy",
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'");
    send(200, "text/html", page);
  }

  private void send(int status, String type, String content) throws IOException {
    try (OutputStream body = begin(status, type + "; charset=utf-8")) {
      body.write(content.getBytes(UTF_8));
    }
  }

  /** Sends the headers. The body is compressed, lightly, for a client that takes gzip. */
  OutputStream begin(int status, String type) throws IOException {
    Headers headers = http.getResponseHeaders();
    headers.set("Content-Type", type);
    headers.set("X-Content-Type-Options", "nosniff");
    headers.set("Cache-Control", "no-store");
    if (http.getRequestMethod().equals("HEAD")) {
      http.sendResponseHeaders(status, -1);
      return OutputStream.nullOutputStream();
    }
    boolean gzip = header("Accept-Encoding").contains("gzip");
    if (gzip) {
      headers.set("Content-Encoding", "gzip");
    }
    http.sendResponseHeaders(status, 0);
    return new BufferedOutputStream(
        gzip ? new QuickGzip(http.getResponseBody()) : http.getResponseBody(), 1 << 16);
  }

  private static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream out) throws IOException {
      super(out, 1 << 16);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
