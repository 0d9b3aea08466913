package busgauge.agent.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.format.Table;
import busgauge.probe.CardUse;
import busgauge.probe.ProbeLines;
import busgauge.probe.Reply;
import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sorts what a probe prints into replies and chatter, on a thread of its own. */
final class ProbeOutput {
  /** Between two replies. A traced reply takes tens of kilobytes. */
  private static final int MOST_BYTES = 4 << 20;

  private static final int MOST_CHATTER_CHARS = 200;

  sealed interface Event {}

  record Answered(Reply reply) implements Event {}

  record Garbled(String how) implements Event {}

  record Ended() implements Event {}

  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private volatile String chatter = "";
  private final Map<String, CardUse> uses = new ConcurrentHashMap<>();

  ProbeOutput(InputStream output) {
    Thread reader = new Thread(() -> events.add(read(output)), "probe-output");
    reader.setDaemon(true);
    reader.start();
  }

  /** Null at the deadline. */
  @Nullable Event next(Duration deadline) {
    try {
      return events.poll(deadline.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
  }

  /** The most telling line that was no reply, such as a driver's last words. */
  String chatter() {
    return chatter;
  }

  /** What the probe last reported, unasked, of an open card. */
  Optional<CardUse> use(String pci) {
    return Optional.ofNullable(uses.get(pci));
  }

  private Event read(InputStream output) {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    byte[] chunk = new byte[8192];
    int sinceReply = 0;
    try {
      for (int count = output.read(chunk); count >= 0; count = output.read(chunk)) {
        sinceReply += count;
        int from = 0;
        for (int i = 0; i < count; i++) {
          if (chunk[i] == '\n') {
            line.write(chunk, from, i - from);
            from = i + 1;
            sinceReply = take(line.toString(UTF_8)) ? 0 : sinceReply;
            line.reset();
          }
        }
        line.write(chunk, from, count - from);
        if (sinceReply > MOST_BYTES || events.size() > 1) {
          return new Garbled("far more output than was asked for");
        }
      }
      take(line.toString(UTF_8));
      return new Ended();
    } catch (IOException e) {
      return new Garbled("a reply that cannot be read");
    }
  }

  @CanIgnoreReturnValue
  private boolean take(String line) throws IOException {
    Optional<Reply> reply = ProbeLines.decode(line, Reply.parser());
    if (reply.filter(Reply::hasUseChanged).isPresent()) {
      uses.put(reply.get().getUseChanged().getPci(), reply.get().getUseChanged());
    } else if (reply.isPresent()) {
      events.add(new Answered(reply.get()));
    } else if (!line.isBlank() && (!line.startsWith("#") || line.startsWith("# C  ["))) {
      // Of the JVM's crash report, only the line that names the native library helps.
      chatter = Ascii.truncate(Table.printable(line).strip(), MOST_CHATTER_CHARS, "...");
    }
    return reply.isPresent();
  }
}
