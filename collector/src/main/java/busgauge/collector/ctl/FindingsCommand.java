package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.service.ClosedIncident;
import busgauge.collector.service.json.FindingJson;
import busgauge.format.FindingText;
import busgauge.format.Table;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;
import busgauge.v1.FindingList;
import busgauge.v1.ListFindingsRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "findings",
    description = "List the open findings with their ids, or the closed ones too.")
final class FindingsCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "HOST",
      description =
          "Only these hosts, by name or by a label such as rack=r3; * stands for anything.")
  List<String> hosts = List.of();

  @Option(names = "--all", description = "Also list those that have closed.")
  boolean all;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description =
          "Also list those that have closed since then: a date or time, or a span such as 30d.")
  Moment since = Moment.UNSET;

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      description = "List only those, open or closed, that began by then.")
  Moment until = Moment.UNSET;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ListFindingsRequest request =
        ListFindingsRequest.newBuilder()
            .addAllHosts(hosts)
            .setClosedToo(all || !since.equals(Moment.UNSET) || !until.equals(Moment.UNSET))
            .setUntilUnixMillis(Moment.end(since, until))
            .setSinceUnixMillis(since.unixMillis())
            .build();
    FindingList findings = client.operator(collector -> collector.listFindings(request));
    if (findings.getTruncated()) {
      output.remark("Older closed findings are left out; name hosts to see theirs.");
    }
    if (output.json()) {
      FindingJson.of(findings).forEach(output::print);
    } else if (findings.getOpenCount() + findings.getClosedCount() == 0) {
      output.line(request.getClosedToo() ? "No finding." : "No finding is open.");
    } else {
      Table table =
          new Table("ID", "WHERE", "KIND", "CAUSE", "SINCE (UTC)", "CLOSED", "LASTED", "NOTE");
      findings
          .getOpenList()
          .forEach(
              finding ->
                  add(table, finding, FindingText.subject(finding), "", "", finding.getEvidence()));
      for (ClosedIncident incident : ClosedIncident.of(findings.getClosedList())) {
        add(
            table,
            incident.lead().getFinding().toBuilder()
                .setOnsetUnixMillis(incident.onsetMillis())
                .build(),
            incident.where(),
            FindingText.minute(incident.closedMillis()),
            incident.lasted(),
            incident.lead().getReason());
      }
      table.print(output.out());
    }
    return 0;
  }

  private static void add(
      Table table, Finding finding, String where, String closed, String lasted, String note) {
    table.add(
        finding.getId(),
        where,
        Vocabulary.KIND.word(finding.getKind()),
        FindingText.cause(finding),
        FindingText.minute(finding.getOnsetUnixMillis()),
        closed,
        lasted,
        note);
  }
}
