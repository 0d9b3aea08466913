package busgauge.agent.cli;

import busgauge.agent.explore.CliffFinder;
import busgauge.agent.explore.FlagList;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.format.JsonObject;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.probe.Behaviour;
import busgauge.probe.ObserveBuffer;
import busgauge.v1.Card;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "cliff",
    description = "Find the exact size at which a buffer's placement or rate jumps.")
final class CliffCommand implements Callable<Integer> {
  private final Probes probes;

  @Option(
      names = "--flags",
      paramLabel = "FLAGS",
      defaultValue = "alloc_host_ptr",
      description = "The buffer's memory and access flags. Default: alloc_host_ptr.")
  String flags;

  @Option(
      names = "--beside",
      paramLabel = "FLAGS",
      description = "Keep a second buffer of the same size alive, with these flags.")
  @Nullable String beside;

  @Option(
      names = "--from",
      paramLabel = "SIZE",
      defaultValue = "8MiB",
      description =
          "The smallest size to try. Default: 8MiB, below which a buffer's placement cannot be"
              + " told.")
  BufferSize from;

  @Option(
      names = "--to",
      paramLabel = "SIZE",
      defaultValue = "256MiB",
      description = "The largest size to try. Default: 256MiB.")
  BufferSize to;

  @Mixin InteractiveOptions interactive;

  CliffCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() throws IOException {
    BufferSize.requireRange(from, to);
    ObserveBuffer.Builder buffer =
        ObserveBuffer.newBuilder()
            .setFlags(CommandFailure.parsing("--flags", flags, FlagList::parse));
    if (beside != null) {
      buffer.setBeside(CommandFailure.parsing("--beside", beside, FlagList::parse));
    }
    return interactive.onEachCard(
        probes,
        (card, probe, step) -> {
          long last = Math.max(from.bytes(), Math.min(to.bytes(), card.getMaxAllocationBytes()));
          CliffFinder finder =
              new CliffFinder(
                  size -> {
                    step.accept("trying " + size + " bytes");
                    return probe.observe(buffer.setSizeBytes(size).build());
                  });
          print(card, last, finder.between(from.bytes(), last));
        });
  }

  private void print(Card card, long last, List<CliffFinder.Cliff> cliffs) {
    Output output = interactive.output;
    if (output.json()) {
      output.print(
          RunView.json(card)
              .put("from_bytes", from.bytes())
              .put("to_bytes", last)
              .put(
                  "cliffs",
                  cliffs.stream()
                      .map(
                          cliff ->
                              new JsonObject()
                                  .put("size_bytes", cliff.sizeBytes())
                                  .put("kind", cliff.placementChanged() ? "placement" : "rate")
                                  .put("below", json(cliff.below()))
                                  .put("above", json(cliff.above())))
                      .toList()));
      return;
    }
    output.line(RunView.heading(card));
    if (cliffs.isEmpty()) {
      output.line(
          "No jump in placement or rate from "
              + Units.size(from.bytes())
              + " to "
              + Units.size(last)
              + ".");
      return;
    }
    Table table = new Table(">BYTES", "LIVES ON", ">KERNEL GB/s", ">MAP GB/s", "NOTE");
    for (CliffFinder.Cliff cliff : cliffs) {
      add(table, cliff.sizeBytes() - 1, cliff.below(), "");
      add(
          table,
          cliff.sizeBytes(),
          cliff.above(),
          cliff.placementChanged()
              ? "the placement changes here"
              : "only the rate jumps: a cache's edge, or another path in the driver");
    }
    table.print(output.out());
  }

  private static void add(Table table, long sizeBytes, Behaviour behaviour, String note) {
    table.add(
        String.valueOf(sizeBytes),
        Vocabulary.PLACEMENT.word(behaviour.getPlacement()),
        Units.gigabytes(behaviour.getKernelBytesPerSecond()),
        behaviour.hasMapBytesPerSecond()
            ? Units.gigabytes(behaviour.getMapBytesPerSecond())
            : "nothing moved",
        note);
  }

  private static JsonObject json(Behaviour behaviour) {
    return new JsonObject()
        .put("placement", Vocabulary.PLACEMENT.word(behaviour.getPlacement()))
        .put("kernel_bytes_per_second", Math.round(behaviour.getKernelBytesPerSecond()))
        .put(
            "map_bytes_per_second",
            behaviour.hasMapBytesPerSecond(),
            Math.round(behaviour.getMapBytesPerSecond()));
  }
}
