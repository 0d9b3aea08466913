package busgauge.agent.cli;

import busgauge.agent.measure.Selection;
import busgauge.agent.probe.Probes;
import busgauge.cli.Output;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.v1.Card;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "devices", description = "List the OpenCL devices, once each.")
final class DevicesCommand implements Callable<Integer> {
  private final Probes probes;

  @Mixin Output output;

  @Option(
      names = "--device-type",
      paramLabel = "gpu|cpu|all",
      defaultValue = "all",
      description = "The kind of OpenCL device. Default: all.")
  Selection.Type type;

  DevicesCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() {
    Selection selection = new Selection(type, List.of());
    Table table = new Table("PCI", "TYPE", "CARD", "DRIVER", ">MEMORY", "PLATFORM", "UUID");
    for (Card card : CardOptions.chosen(selection, probes)) {
      String kind = Vocabulary.DEVICE_TYPE.word(card.getType());
      table.add(
          card.getPci(),
          kind,
          card.getName(),
          card.getDriver(),
          card.getMemoryBytes() / Units.MIB + " MiB",
          card.getPlatform(),
          card.getUuid());
      if (output.json()) {
        output.print(
            RunView.json(card)
                .put("type", kind)
                .put("platform", card.getPlatform())
                .put("memory_bytes", card.getMemoryBytes()));
      }
    }
    if (!output.json()) {
      table.print(output.out());
    }
    probes.dismissSpare();
    return 0;
  }
}
