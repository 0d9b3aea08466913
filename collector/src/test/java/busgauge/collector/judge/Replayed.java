package busgauge.collector.judge;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;

import busgauge.collector.runtable.RunTable;
import busgauge.collector.runtable.Times;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the run tables among the test resources, and judges runs from nothing. */
public final class Replayed {
  private Replayed() {}

  public static List<Run> read(String resource) throws IOException {
    List<Run> runs = new ArrayList<>();
    try (RunTable table =
        RunTable.read(Path.of("src/test/resources", resource), new Times(null, ZoneOffset.UTC))) {
      table.forEach(runs::add);
    }
    return runs;
  }

  public static List<FindingEvent> events(List<Run> runs) {
    return judge(runs).events;
  }

  static Script judge(List<Run> runs) {
    Script script = new Script();
    runs.forEach(script::judge);
    return script;
  }

  /** The cards' findings that are open at the end, such as {@code h0 0000:11:00.0 driver}. */
  static List<String> open(Script script) {
    Map<String, Finding> open = new HashMap<>();
    for (FindingEvent event : script.events) {
      open.compute(
          event.getFinding().getId(),
          (id, old) -> event.getType() == EVENT_TYPE_CLOSED ? null : event.getFinding());
    }
    return open.values().stream()
        .filter(finding -> !finding.getPci().isEmpty())
        .map(
            finding ->
                finding.getHost()
                    + " "
                    + finding.getPci()
                    + " "
                    + Vocabulary.CAUSE.word(finding.getCause()))
        .sorted()
        .toList();
  }
}
