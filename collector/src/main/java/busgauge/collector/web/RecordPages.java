package busgauge.collector.web;

import busgauge.collector.service.ClosedIncident;
import busgauge.format.ActionText;
import busgauge.format.FindingText;
import busgauge.model.Vocabulary;
import busgauge.v1.ActionList;
import busgauge.v1.FindingList;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The lists of closed findings and of operators' actions, newest first. */
final class RecordPages {
  private static final int MOST_ROWS = 1000;

  record Closed(
      FindingView finding, String time, String where, String began, String lasted, String reason) {}

  record Logged(
      long id,
      String time,
      String operator,
      String action,
      String target,
      String effect,
      String reason) {}

  private RecordPages() {}

  static String closed(FindingList findings) {
    return render(
        "closed",
        "Closed findings",
        ClosedIncident.of(findings.getClosedList()).stream()
            .map(
                incident ->
                    new Closed(
                        FindingView.of(incident.lead().getFinding()),
                        FindingText.minute(incident.closedMillis()),
                        incident.where(),
                        FindingText.minute(incident.onsetMillis()),
                        incident.lasted(),
                        incident.lead().getReason())));
  }

  static String log(ActionList log) {
    return render(
        "log",
        "Log",
        Lists.reverse(log.getActionsList()).stream()
            .map(
                action ->
                    new Logged(
                        action.getId(),
                        FindingText.minute(action.getTimeUnixMillis()),
                        ActionText.operator(action),
                        Vocabulary.ACTION.word(action.getKind()),
                        action.getTarget(),
                        ActionText.effect(action),
                        action.getReason())));
  }

  private static String render(String template, String title, Stream<?> rows) {
    List<?> shown = rows.limit(MOST_ROWS + 1).toList();
    return Templates.render(
        template,
        new Templates.Frame(title, false, false),
        Map.of(
            "rows",
            shown.subList(0, Math.min(MOST_ROWS, shown.size())),
            "any",
            !shown.isEmpty(),
            "more",
            shown.size() > MOST_ROWS));
  }
}
