package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.format.JsonObject;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * A whole answer. It is kept compressed, so a client that reads slowly holds little memory and no
 * thread.
 */
record HttpReply(int status, String type, ByteBuffer gzipped) {
  private static final int BUFFER_BYTES = 1 << 16;

  interface Body {
    void write(OutputStream out) throws IOException;
  }

  static HttpReply of(int status, String type, Body body) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new BufferedOutputStream(new QuickGzip(bytes), BUFFER_BYTES)) {
      body.write(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new HttpReply(status, type, ByteBuffer.wrap(bytes.toByteArray()));
  }

  static HttpReply text(int status, String text) {
    return of(status, "text/plain; charset=utf-8", out -> out.write((text + "\n").getBytes(UTF_8)));
  }

  static HttpReply html(int status, String page) {
    return of(status, "text/html; charset=utf-8", out -> out.write(page.getBytes(UTF_8)));
  }

  static HttpReply json(Stream<JsonObject> objects) {
    return of(200, "application/json", out -> JsonObject.writeArray(objects, out));
  }

  @SuppressWarnings("ByteBufferBackingArray") // It wraps one whole array.
  InputStream plain() throws IOException {
    return new GZIPInputStream(new ByteArrayInputStream(gzipped.array()), BUFFER_BYTES);
  }

  private static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream out) throws IOException {
      super(out, BUFFER_BYTES);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
