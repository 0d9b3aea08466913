package busgauge.agent.cli;

import static busgauge.v1.Outcome.OUTCOME_CORRUPT;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import busgauge.agent.explore.Curves;
import busgauge.agent.explore.SvgPlot;
import busgauge.agent.explore.TextPlot;
import busgauge.agent.measure.Profile;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.format.SeriesNames;
import busgauge.model.Vocabulary;
import busgauge.probe.MeasureSeries;
import busgauge.v1.Card;
import busgauge.v1.Direction;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.MemoryFlag;
import busgauge.v1.Method;
import busgauge.v1.Series;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "sweep", description = "Measure bandwidth over size, and plot it.")
final class SweepCommand implements Callable<Integer> {
  private final Probes probes;

  @Option(
      names = "--from",
      paramLabel = "SIZE",
      defaultValue = "4KiB",
      description = "The first size, which is then doubled. Default: 4KiB.")
  BufferSize from;

  @Option(
      names = "--to",
      paramLabel = "SIZE",
      defaultValue = "256MiB",
      description = "The last size. Default: 256MiB.")
  BufferSize to;

  @Option(
      names = "--method",
      paramLabel = "METHOD",
      split = ",",
      defaultValue = "read_write",
      description = "The methods to plot. Default: read_write.")
  List<String> methods;

  @Option(
      names = "--memory-flag",
      paramLabel = "FLAG",
      split = ",",
      defaultValue = "alloc_host_ptr,none",
      description = "The memory flags to plot. Default: alloc_host_ptr,none.")
  List<String> flags;

  @Option(
      names = "--direction",
      paramLabel = "DIRECTION",
      split = ",",
      description = "The directions to plot. Default: each that the method has.")
  List<String> directions = List.of();

  @Option(
      names = "--svg",
      paramLabel = "FILE",
      description =
          "Also write the plot there. With several cards, each one's address joins the name.")
  @Nullable Path svg;

  @Mixin InteractiveOptions interactive;

  private boolean corrupt;
  private boolean plotted;

  SweepCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() throws IOException {
    BufferSize.requireRange(from, to);
    List<Series> plan = plan();
    if (svg != null && !Files.isWritable(svg.toAbsolutePath().resolveSibling("."))) {
      throw CommandFailure.badInput(
          "cannot write the --svg file " + svg + ": its folder is missing or read-only");
    }
    int status =
        interactive.onEachCard(
            probes,
            (card, probe, step) -> {
              List<Measurement> results = new ArrayList<>();
              for (Series series : plan) {
                step.accept(SeriesNames.name(series));
                Measurement result =
                    probe.measure(MeasureSeries.newBuilder().setSeries(series).setWallClock(true));
                corrupt |= result.getOutcome() == OUTCOME_CORRUPT;
                results.add(result);
              }
              show(card, results);
            });
    return corrupt ? 1 : status;
  }

  private List<Series> plan() {
    Set<Method> wantedMethods = parse("--method", methods, Vocabulary.METHOD);
    Set<MemoryFlag> wantedFlags = parse("--memory-flag", flags, Vocabulary.MEMORY_FLAG);
    Set<Direction> wantedDirections =
        directions.isEmpty()
            ? Vocabulary.DIRECTION.values()
            : parse("--direction", directions, Vocabulary.DIRECTION);
    List<Long> sizes =
        Stream.concat(
                Stream.iterate(from.bytes(), size -> size < to.bytes(), size -> 2 * size),
                Stream.of(to.bytes()))
            .toList();
    List<Series> plan =
        Profile.FULL.series(sizes).stream()
            .filter(
                series ->
                    wantedMethods.contains(series.getMethod())
                        && wantedFlags.contains(series.getMemoryFlag())
                        && wantedDirections.contains(series.getDirection()))
            .toList();
    if (plan.isEmpty()) {
      throw CommandFailure.badInput(
          "no benchmark has that --method, --memory-flag and --direction; 'bench --profile full'"
              + " shows those there are");
    }
    return plan;
  }

  private static <E extends Enum<E>> Set<E> parse(
      String option, List<String> words, Vocabulary<E> vocabulary) {
    return words.stream()
        .map(word -> CommandFailure.parsing(option, word, vocabulary::parse))
        .collect(toSet());
  }

  private void show(Card card, List<Measurement> results) throws IOException {
    Output output = interactive.output;
    Curves curves = Curves.of(RunView.heading(card), results);
    if (output.json()) {
      results.forEach(result -> output.print(RunView.json(card, result)));
    } else {
      output.line(curves.title());
      List<Measurement> byCurve = results.stream().sorted(comparing(Curves::name)).toList();
      RunView.table(byCurve, Link.getDefaultInstance()).print(output.out());
      output.line("");
      if (!curves.byName().isEmpty()) {
        TextPlot.draw(curves).forEach(output::line);
      }
    }
    if (svg != null) {
      Path file =
          plotted
              ? svg.resolveSibling(card.getPci().replace(':', '-') + "-" + svg.getFileName())
              : svg;
      Files.writeString(file, SvgPlot.draw(curves));
      output.remark(card.getPci() + ": wrote " + file);
      plotted = true;
    }
  }
}
