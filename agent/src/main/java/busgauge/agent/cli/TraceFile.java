package busgauge.agent.cli;

import static java.util.Objects.requireNonNull;

import busgauge.cli.CommandFailure;
import busgauge.format.JsonObject;
import busgauge.probe.TracedCommand;
import busgauge.v1.Card;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes OpenCL commands as Trace Event JSON: a process for each card, a track for each queue. */
final class TraceFile implements AutoCloseable {
  private static final int HOST_TRACK = 100;

  private final @Nullable PrintWriter out;
  private final List<String> cards = new ArrayList<>();
  private final long originNanos = System.nanoTime();
  private String separator = "";

  /** With no file, it traces nothing. */
  TraceFile(@Nullable Path file) {
    try {
      out = file == null ? null : new PrintWriter(Files.newBufferedWriter(file));
    } catch (IOException e) {
      throw CommandFailure.badInput("cannot write the --trace file: " + CommandFailure.reason(e));
    }
    if (out != null) {
      out.print("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    }
  }

  synchronized @Nullable Consumer<TracedCommand> tracer(Card card) {
    if (out == null) {
      return null;
    }
    if (!cards.contains(card.getPci())) {
      cards.add(card.getPci());
      name("process_name", cards.size(), 0, card.getPci() + " " + card.getName());
      name("thread_name", cards.size(), HOST_TRACK, "calls on the host");
      name("thread_name", cards.size(), 1, "queue 1");
      name("thread_name", cards.size(), 2, "queue 2");
    }
    int process = cards.indexOf(card.getPci()) + 1;
    return command -> {
      slice(command, process, HOST_TRACK, command.getCalledNanos(), command.getReturnedNanos());
      slice(
          command, process, command.getQueue(), command.getStartedNanos(), command.getEndedNanos());
    };
  }

  private void name(String what, int process, int track, String name) {
    write(
        new JsonObject()
            .put("ph", "M")
            .put("name", what)
            .put("pid", process)
            .put("tid", track)
            .put("args", new JsonObject().put("name", name)));
  }

  private void slice(TracedCommand command, int process, int track, long fromNanos, long toNanos) {
    write(
        new JsonObject()
            .put("ph", "X")
            .put("name", command.getName())
            .put("pid", process)
            .put("tid", track)
            .put("ts", (fromNanos - originNanos) / 1e3)
            .put("dur", Math.max(0, toNanos - fromNanos) / 1e3)
            .put("args", new JsonObject().put("bytes", command.getBytes())));
  }

  private synchronized void write(JsonObject event) {
    requireNonNull(out).print(separator + event);
    separator = ",\n";
  }

  @Override
  public void close() throws IOException {
    if (out != null) {
      out.println("\n]}");
      out.close();
      if (out.checkError()) {
        throw new IOException("the --trace file could not be written in full");
      }
    }
  }
}
