package busgauge.collector.ctl;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import busgauge.cli.Output;
import busgauge.collector.service.json.HistoryJson;
import busgauge.collector.store.Summaries;
import busgauge.format.FindingText;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.v1.FactChange;
import busgauge.v1.History;
import busgauge.v1.HistoryRequest;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "history",
    description =
        "Show a card, or all of a host's, over time, with changes of driver, kernel, BIOS and"
            + " link.")
final class HistoryCommand implements Callable<Integer> {
  private static final int FEW_ENTRIES = 50;

  @Mixin PastOptions past;

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      description =
          "Where the history ends: a date or time, or a span such as 7d ago. Default: now.")
  Moment until = Moment.UNSET;

  @Option(
      names = "--all-runs",
      description =
          "List each run. Otherwise a table of more than 50 has a row a day, and another"
              + " for its slow runs.")
  boolean allRuns;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    HistoryRequest request =
        past.request().toBuilder()
            .setUntilUnixMillis(Moment.end(past.since, until))
            .setPinnedOnly(!output.json())
            .setAnyCard(true)
            .build();
    History first = client.operator(collector -> collector.getHistory(request));
    print(first);
    for (String pci : first.getOtherCardsList()) {
      if (!output.json()) {
        output.line("");
      }
      print(
          client.operator(
              collector ->
                  collector.getHistory(
                      request.toBuilder()
                          .setTarget(request.getTarget().toBuilder().setPci(pci))
                          .build())));
    }
    return 0;
  }

  private void print(History history) {
    if (history.getTruncated()) {
      output.remark("Older runs are left out; 'busgauge export' has them all.");
    }
    if (output.json()) {
      HistoryJson.of(history).forEach(output::print);
    } else if (history.getEntriesCount() == 0) {
      output.line(history.getHost() + " " + history.getPci() + " has no run in that time.");
    } else {
      printTable(history);
    }
  }

  private void printTable(History history) {
    Map<Long, String> marks =
        history.getChangesList().stream()
            .collect(
                groupingBy(
                    FactChange::getTimeUnixMillis,
                    Collectors.mapping(FindingText::change, joining("; "))));
    Table table =
        new Table(
            "TIME (UTC)",
            "UNTIL",
            ">RUNS",
            "STATUS",
            ">TO DEVICE",
            ">TO HOST",
            "DRIVER",
            "LINK",
            "CHANGE");
    for (Summary entry :
        allRuns || history.getEntriesCount() <= FEW_ENTRIES
            ? history.getEntriesList()
            : byDay(history, marks.keySet())) {
      Run run = entry.getTypical();
      table.add(
          FindingText.minute(run.getTimeUnixMillis()),
          entry.getOffsetMillisCount() < 2
              ? ""
              : FindingText.minute(
                      run.getTimeUnixMillis() + Collections.max(entry.getOffsetMillisList()))
                  .replaceFirst(".* ", ""),
          String.valueOf(entry.getOffsetMillisCount()),
          run.getConditions().getBesideJob()
              ? Fact.BESIDE_JOB.word()
              : Vocabulary.STATUS.word(run.getStatus()),
          Units.gigabytesOrBlank(Headline.of(run, DIRECTION_HOST_TO_DEVICE).getBytesPerSecond()),
          Units.gigabytesOrBlank(Headline.of(run, DIRECTION_DEVICE_TO_HOST).getBytesPerSecond()),
          run.getCard().getDriver(),
          run.getLink().hasGeneration() ? Pcie.describe(run.getLink()) : "",
          marks.getOrDefault(run.getTimeUnixMillis(), ""));
    }
    output.line(
        history.getHost()
            + " "
            + history.getPci()
            + "  "
            + history.getEntries(history.getEntriesCount() - 1).getTypical().getCard().getName()
            + "  pinned transfers in GB/s");
    table.print(output.out());
    if (history.getEventsCount() > 0) {
      output.line("");
    }
    history
        .getEventsList()
        .forEach(
            event ->
                output.line(
                    FindingText.minute(event.getTimeUnixMillis())
                        + "  "
                        + FindingText.withoutSubject(event)));
  }

  /** A change begins a new row, and an entry that is a summary already keeps its own. */
  private static List<Summary> byDay(History history, Set<Long> changeTimes) {
    List<Summary> rows = new ArrayList<>();
    List<Run> stretch = new ArrayList<>();
    for (Summary entry : history.getEntriesList()) {
      if (entry.getOffsetMillisCount() > 1
          || changeTimes.contains(entry.getTypical().getTimeUnixMillis())) {
        rows.addAll(Summaries.of(stretch));
        stretch.clear();
      }
      if (entry.getOffsetMillisCount() > 1) {
        rows.add(entry);
      } else {
        stretch.add(entry.getTypical());
      }
    }
    rows.addAll(Summaries.of(stretch));
    return rows;
  }
}
