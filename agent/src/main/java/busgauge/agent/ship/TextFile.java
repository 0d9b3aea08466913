package busgauge.agent.ship;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.exposition.RunMetrics;
import busgauge.exposition.Samples;
import busgauge.io.AtomicFile;
import busgauge.model.BusyCardView;
import busgauge.model.WholeMachine;
import busgauge.v1.Run;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** The latest runs as metrics, in a file for node_exporter's textfile collector. */
public final class TextFile {
  private final Path file;
  private final Map<String, Run> last = new TreeMap<>();
  private final Map<String, Run> measured = new HashMap<>();
  private final Map<String, Run> observed = new HashMap<>();

  public TextFile(Path file) {
    this.file = file;
  }

  /** Replaces the file in one step, so that no scrape sees half of it. */
  public void add(Run run) throws IOException {
    last.keySet().retainAll(run.getHostCardsList());
    measured.keySet().retainAll(run.getHostCardsList());
    observed.keySet().retainAll(run.getHostCardsList());
    last.put(run.getCard().getPci(), run);
    if (run.getStatus() == RUN_STATUS_MEASURED || BusyCardView.hasFacts(run)) {
      observed.merge(run.getCard().getPci(), run, BusyCardView::withLinkOf);
    }
    if (run.getStatus() == RUN_STATUS_MEASURED) {
      measured.merge(
          run.getCard().getPci(),
          run,
          (earlier, later) -> WholeMachine.withEarlier(later, WholeMachine.figures(earlier)));
    }
    Samples samples = new Samples();
    Map<String, String> site = run.getLabels().getValuesMap();
    last.forEach(
        (pci, latest) ->
            RunMetrics.addState(
                latest,
                observed.getOrDefault(pci, Run.getDefaultInstance()),
                measured.getOrDefault(pci, Run.getDefaultInstance()),
                RunMetrics.slot(latest, site),
                samples));
    measured
        .values()
        .forEach(
            figures ->
                RunMetrics.addFigures(
                    figures, RunMetrics.slot(figures, site), samples, (measurement, labels) -> {}));
    observed
        .values()
        .forEach(facts -> RunMetrics.addReadings(facts, RunMetrics.slot(facts, site), samples));
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    samples.write(text);
    AtomicFile.write(file, text.toByteArray(), AtomicFile.Readers.EVERYONE);
  }
}
