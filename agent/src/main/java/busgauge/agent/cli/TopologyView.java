package busgauge.agent.cli;

import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_FAR_NODE;
import static busgauge.v1.Method.METHOD_READ_WRITE;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import busgauge.cli.Output;
import busgauge.format.PcieTree;
import busgauge.format.PeerMatrix;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.v1.Link;
import busgauge.v1.Method;
import busgauge.v1.Run;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How a whole machine is shown. */
final class TopologyView {
  private TopologyView() {}

  static void print(List<Run> runs, Map<String, Link> links, Output output) {
    Table tree = new Table("PORT", "DEVICE", "LINK", "NOTE");
    List<PcieTree.Line> lines = PcieTree.of(links);
    lines.forEach(
        line ->
            tree.add(
                line.depth() > 0
                    ? ""
                    : line.hop().getUpstream().isEmpty() ? "root bus" : line.hop().getUpstream(),
                (line.depth() == 0 ? "" : "   ".repeat(line.depth() - 1) + "+- ")
                    + line.hop().getDownstream()
                    + (line.isCard() ? " card" : " bridge"),
                line.link(),
                line.note()));
    if (!lines.isEmpty()) {
      tree.print(output.out());
      output.line("");
    }

    Table cards =
        new Table("CARD", "MODEL", ">NODE", ">NVLINKS", ">ALONE", ">ALL AT ONCE", ">FAR NODE");
    runs.forEach(
        run ->
            cards.add(
                run.getCard().getPci(),
                run.getCard().getName(),
                Fact.NUMA_NODE.of(run),
                Fact.NVLINKS_ACTIVE.of(run),
                rates(run, METHOD_READ_WRITE),
                rates(run, METHOD_ALL_CARDS),
                rates(run, METHOD_FAR_NODE)));
    cards.print(output.out());
    output.line("Pinned GB/s, to the device / to the host.");

    PeerMatrix matrix =
        PeerMatrix.of(
            runs.stream().collect(toMap(run -> run.getCard().getPci(), Run::getMeasurementsList)));
    if (!matrix.cards().isEmpty()) {
      Table table =
          new Table(
              Stream.concat(Stream.of("FROM"), matrix.cards().stream().map(pci -> ">" + pci))
                  .toArray(String[]::new));
      for (int i = 0; i < matrix.cards().size(); i++) {
        table.add(
            Stream.concat(Stream.of(matrix.cards().get(i)), matrix.cells().get(i).stream())
                .toArray(String[]::new));
      }
      output.line("");
      table.print(output.out());
      output.line(PeerMatrix.LEGEND);
    }
  }

  private static String rates(Run run, Method method) {
    return run.getMeasurementsList().stream()
        .filter(row -> row.getSeries().getMethod() == method && row.hasBytesPerSecond())
        .map(row -> Units.gigabytes(row.getBytesPerSecond()))
        .collect(joining(" / "));
  }
}
