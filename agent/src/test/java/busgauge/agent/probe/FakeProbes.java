package busgauge.agent.probe;

import static busgauge.v1.DeviceType.DEVICE_TYPE_GPU;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.Method.METHOD_READ_WRITE;
import static busgauge.v1.Outcome.OUTCOME_MEASURED;

import busgauge.format.Units;
import busgauge.model.SeriesKeys;
import busgauge.probe.Facts;
import busgauge.probe.Inventory;
import busgauge.probe.ProbeLines;
import busgauge.probe.Reply;
import busgauge.v1.Card;
import busgauge.v1.Measurement;
import busgauge.v1.Outcome;
import busgauge.v1.Series;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;

/** Real processes that play a probe, each from a shell script. */
public final class FakeProbes {
  public static final Card CARD =
      Card.newBuilder()
          .setPci("0000:17:00.0")
          .setName("Test")
          .setType(DEVICE_TYPE_GPU)
          .setMemoryBytes(8 * Units.GIB)
          .setMaxAllocationBytes(Units.GIB)
          .build();

  public static final String LISTS =
      answer(
          Reply.newBuilder()
              .setInventory(Inventory.newBuilder().addPlatforms("test").addCards(CARD)));
  public static final String FACTS =
      answer(Reply.newBuilder().setFacts(Facts.newBuilder().setCard(CARD).setMethodVersion(1)));
  public static final String MEASURES = measures(OUTCOME_MEASURED);
  public static final String HEALTHY = LISTS + FACTS + MEASURES + MEASURES + FACTS + "read end";

  private FakeProbes() {}

  public static String answer(Reply.Builder reply) {
    return "read request; echo '" + ProbeLines.encode(reply.build()) + "'; ";
  }

  public static String measures(Outcome outcome) {
    Series series =
        SeriesKeys.of(METHOD_READ_WRITE, MEMORY_FLAG_NONE, DIRECTION_HOST_TO_DEVICE, 4096);
    return answer(
        Reply.newBuilder()
            .setMeasurement(
                Measurement.newBuilder()
                    .setSeries(series)
                    .setOutcome(outcome)
                    .setVerified(outcome == OUTCOME_MEASURED)
                    .setNote("because")));
  }

  public static Process start(String script) throws IOException {
    return new ProcessBuilder("sh", "-c", script).redirectErrorStream(true).start();
  }

  public static Probes of(Probes.Launcher launcher) {
    Probes probes = new Probes(launcher, Duration.ofMillis(300));
    probes.setDeadline(Duration.ofSeconds(2));
    return probes;
  }

  /** A process that no signal ends, like one stuck in a driver. */
  public static Process unkillable(Process real) {
    return new Process() {
      @Override
      public OutputStream getOutputStream() {
        return real.getOutputStream();
      }

      @Override
      public InputStream getInputStream() {
        return real.getInputStream();
      }

      @Override
      public InputStream getErrorStream() {
        return real.getErrorStream();
      }

      @Override
      public int waitFor() throws InterruptedException {
        return real.waitFor();
      }

      @Override
      public int exitValue() {
        return real.exitValue();
      }

      @Override
      public long pid() {
        return real.pid();
      }

      @Override
      public void destroy() {}
    };
  }
}
