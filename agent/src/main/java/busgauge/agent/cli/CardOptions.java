package busgauge.agent.cli;

import busgauge.agent.idle.UsageCheck;
import busgauge.agent.idle.VendorUsage;
import busgauge.agent.measure.Selection;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandFailure;
import busgauge.probe.Inventory;
import busgauge.v1.Card;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which cards a command may touch, and on what terms. */
final class CardOptions {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  @Option(
      names = "--device-type",
      paramLabel = "gpu|cpu|all",
      defaultValue = "gpu",
      description = "The kind of OpenCL device. Default: gpu.")
  Selection.Type type;

  @Option(
      names = "--cards",
      paramLabel = "PCI|UUID",
      split = ",",
      description = "Only these cards, as 'devices' lists them.")
  List<String> cards = List.of();

  @Option(
      names = "--allow-exclusive",
      description =
          "Measure a card in exclusive-process mode, though no job can start on it meanwhile.")
  boolean allowExclusive;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "1m",
      description = "The longest that a probe may take over one measurement. Default: 1m.")
  Duration timeout;

  @Mixin LockOption lockFile;

  Selection selection() {
    return new Selection(type, cards);
  }

  HostLock lock(Consumer<String> remark) throws IOException {
    return lockFile.acquire(LONGEST_WAIT, remark);
  }

  /** The makers' own checks, and any hold-off that 'yield' has set. */
  UsageCheck usage(Probes probes) {
    return lockFile.guard(VendorUsage.ofThisHost(probes));
  }

  /** Throws, with the reason, where a named card is missing or there is none at all. */
  @CanIgnoreReturnValue
  static List<Card> chosen(Selection selection, Probes probes) {
    try {
      Inventory inventory = probes.list();
      List<Card> chosen = inventory.getCardsList().stream().filter(selection::includes).toList();
      if (!selection.missing(inventory).isEmpty()) {
        throw CommandFailure.badInput(selection.whyNone(inventory));
      }
      if (chosen.isEmpty()) {
        throw CommandFailure.failed(selection.whyNone(inventory));
      }
      return chosen;
    } catch (ProbeException e) {
      throw CommandFailure.failed(e.detail());
    }
  }
}
