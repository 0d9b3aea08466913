package busgauge.agent.probe;

import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_STUCK;
import static busgauge.v1.RunStatus.RUN_STATUS_TIMED_OUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.probe.Behaviour;
import busgauge.probe.CardUse;
import busgauge.probe.CopyToPeer;
import busgauge.probe.Facts;
import busgauge.probe.Inventory;
import busgauge.probe.MeasureSeries;
import busgauge.probe.Nothing;
import busgauge.probe.ObserveBuffer;
import busgauge.probe.OpenCard;
import busgauge.probe.OpenPeers;
import busgauge.probe.Phases;
import busgauge.probe.ProbeLines;
import busgauge.probe.ReadLink;
import busgauge.probe.Recipe;
import busgauge.probe.Reply;
import busgauge.probe.Request;
import busgauge.probe.TracedCommand;
import busgauge.probe.Traffic;
import busgauge.v1.Card;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.RunStatus;
import com.google.common.base.Stopwatch;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One probe process. Each question has a deadline; every failure is a {@link ProbeException}. */
public final class Probe implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Probe.class.getName());
  private static final int KILLED_BY_SIGNAL = 128;

  private final Process process;
  private final ProbeOutput output;
  private final Duration grace;
  private Duration deadline = Duration.ofMinutes(1);
  private Consumer<TracedCommand> tracer = command -> {};
  private boolean ended;
  private volatile @Nullable Stopwatch sinceClosed;

  Probe(Process process, Duration grace) {
    this.process = process;
    this.grace = grace;
    output = new ProbeOutput(process.getInputStream());
  }

  void setDeadline(Duration deadline) {
    this.deadline = deadline;
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public Inventory listCards() {
    return ask(
            Request.newBuilder().setListCards(Nothing.getDefaultInstance()),
            Reply.KindCase.INVENTORY)
        .getInventory();
  }

  public Link readLink(Path sysfs, String pci) {
    ReadLink link =
        ReadLink.newBuilder().setSysfs(sysfs.toAbsolutePath().toString()).setPci(pci).build();
    return ask(Request.newBuilder().setReadLink(link), Reply.KindCase.FACTS).getFacts().getLink();
  }

  @CanIgnoreReturnValue
  public Facts open(String pci, @Nullable Consumer<TracedCommand> commands) {
    return open(OpenCard.newBuilder().setPci(pci), commands);
  }

  public Facts open(OpenCard.Builder card, @Nullable Consumer<TracedCommand> commands) {
    if (commands != null) {
      tracer = commands;
    }
    return ask(
            Request.newBuilder().setOpenCard(card.setTrace(commands != null)), Reply.KindCase.FACTS)
        .getFacts();
  }

  /** Empty where NVML does not know the card. */
  Optional<CardUse> readUse(String pci) {
    CardUse use = ask(Request.newBuilder().setReadUse(pci), Reply.KindCase.USE).getUse();
    return use.equals(CardUse.getDefaultInstance()) ? Optional.empty() : Optional.of(use);
  }

  /** What it last reported of its open card, even if it has ended since. Any thread may call it. */
  Optional<CardUse> reportedUse(String pci) {
    return output.use(pci);
  }

  Facts lookAt(Card card) {
    return ask(Request.newBuilder().setLookAt(card), Reply.KindCase.FACTS).getFacts();
  }

  public Traffic readTraffic(String pci) {
    return ask(Request.newBuilder().setReadTraffic(pci), Reply.KindCase.TRAFFIC).getTraffic();
  }

  /**
   * Kills it, which frees its card soonest. Any thread may call it; a pending question then fails.
   */
  public void kill() {
    process.toHandle().destroyForcibly();
  }

  public Facts readFacts() {
    return ask(
            Request.newBuilder().setReadFacts(Nothing.getDefaultInstance()), Reply.KindCase.FACTS)
        .getFacts();
  }

  public Measurement measure(MeasureSeries.Builder series) {
    return ask(Request.newBuilder().setMeasure(series), Reply.KindCase.MEASUREMENT)
        .getMeasurement();
  }

  /** In place of {@link #open}. */
  public void openPeers(List<String> pcis, long sizeBytes) {
    var unused =
        ask(
            Request.newBuilder()
                .setOpenPeers(OpenPeers.newBuilder().addAllPcis(pcis).setSizeBytes(sizeBytes)),
            Reply.KindCase.FACTS);
  }

  public Measurement copyToPeer(int from, int to, boolean bothWays) {
    return ask(
            Request.newBuilder()
                .setCopyToPeer(
                    CopyToPeer.newBuilder().setFrom(from).setTo(to).setBothWays(bothWays)),
            Reply.KindCase.MEASUREMENT)
        .getMeasurement();
  }

  public Behaviour observe(ObserveBuffer buffer) {
    return ask(Request.newBuilder().setObserve(buffer), Reply.KindCase.BEHAVIOUR).getBehaviour();
  }

  public Phases time(Recipe recipe) {
    return ask(Request.newBuilder().setTimeRecipe(recipe), Reply.KindCase.PHASES).getPhases();
  }

  private Reply ask(Request.Builder request, Reply.KindCase expected) {
    Stopwatch waited = Stopwatch.createStarted();
    send(request.build());
    ProbeOutput.Event event = output.next(deadline);
    LOG.fine(
        () ->
            "probe "
                + pid()
                + " took "
                + waited
                + " over "
                + request.getKindCase()
                + (request.hasMeasure()
                    ? " " + SeriesNames.name(request.getMeasure().getSeries())
                    : ""));
    if (event == null) {
      throw giveUp(
          RUN_STATUS_TIMED_OUT, "the probe gave no answer within " + Units.duration(deadline));
    }
    if (event instanceof ProbeOutput.Garbled garbled) {
      throw giveUp(RUN_STATUS_FAILED, "the probe printed garbage: " + garbled.how());
    }
    if (!(event instanceof ProbeOutput.Answered answered)) {
      throw giveUp(RUN_STATUS_FAILED, exited() ? death() : "the probe closed its output");
    }
    Reply reply = answered.reply();
    reply.getTraceList().forEach(tracer);
    if (reply.hasFailure()) {
      throw new ProbeException(reply.getFailure());
    }
    if (reply.getKindCase() != expected) {
      throw giveUp(RUN_STATUS_FAILED, "the probe printed garbage: a reply to another question");
    }
    return reply;
  }

  private void send(Request request) {
    // A PrintStream keeps a broken pipe to itself; the probe's output then tells how it ended.
    PrintStream input = new PrintStream(process.getOutputStream(), true, UTF_8);
    input.println(ProbeLines.encode(request));
  }

  private String death() {
    int status = process.exitValue();
    return status > KILLED_BY_SIGNAL
        ? "the probe was killed by signal " + (status - KILLED_BY_SIGNAL)
        : "the probe exited with status " + status + " before it answered";
  }

  private ProbeException giveUp(RunStatus status, String what) {
    terminate();
    String detail =
        what + (output.chatter().isEmpty() ? "" : "; it last printed: " + output.chatter());
    return process.isAlive()
        ? new ProbeException(RUN_STATUS_STUCK, detail + "; process " + pid() + " outlived SIGKILL")
        : new ProbeException(status, detail);
  }

  private void terminate() {
    ended = true;
    process.destroy();
    if (!exited()) {
      process.destroyForcibly();
      exited();
    }
  }

  @CanIgnoreReturnValue
  private boolean exited() {
    try {
      return process.waitFor(grace.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Waits until the process is gone and the card free, unless it is stuck. */
  @Override
  public void close() {
    if (!ended) {
      ended = true;
      new PrintStream(process.getOutputStream(), false, UTF_8).close();
      if (!exited()) {
        terminate();
      }
    }
    sinceClosed = Stopwatch.createStarted();
  }

  boolean closedWithin(Duration time) {
    Stopwatch since = sinceClosed;
    return since != null && since.elapsed().compareTo(time) < 0;
  }
}
