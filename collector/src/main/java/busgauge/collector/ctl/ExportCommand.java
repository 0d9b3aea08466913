package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.collector.runtable.RunTableWriter;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.ListRunsRequest;
import busgauge.v1.Run;
import busgauge.v1.RunPage;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "export",
    description = "Write runs to standard output as a run table, oldest first.")
final class ExportCommand implements Callable<Integer> {
  private static final int DAMAGED_NAMED = 20;

  @Option(
      names = "--host",
      paramLabel = "NAME",
      description = "Only this host, or those that fit a label or a name with *.")
  String host = "";

  @Option(names = "--pci", paramLabel = "ADDRESS", description = "Only cards at this address.")
  String pci = "";

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "A date or time, or a span such as 7d.")
  Moment since = Moment.UNSET;

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      description = "Only runs before this date or time, or before a span such as 7d ago.")
  Moment until = Moment.UNSET;

  @Option(names = "--summaries", description = "Write the daily summaries of expired runs instead.")
  boolean summaries;

  @Mixin CollectorClient client;
  @Spec CommandSpec spec;

  @Override
  public Integer call() throws IOException {
    ListRunsRequest.Builder request =
        ListRunsRequest.newBuilder()
            .setHost(host)
            .setPci(Pcie.address(pci).orElse(pci))
            .setSinceUnixMillis(since.unixMillis())
            .setUntilUnixMillis(until.unixMillis())
            .setSummaries(summaries);
    PrintWriter out = spec.commandLine().getOut();
    long written = 0;
    Set<String> damaged = new LinkedHashSet<>();
    try (CollectorClient.Session session = client.open()) {
      RunPage page = page(session, request);
      RunTableWriter table = new RunTableWriter(out, page.getLabelNamesList());
      for (damaged.addAll(page.getDamagedList());
          page.getRunsCount() > 0;
          damaged.addAll(page.getDamagedList())) {
        for (Run run : page.getRunsList()) {
          table.write(run);
        }
        written += page.getRunsCount();
        if (out.checkError()) {
          throw CommandFailure.failed("cannot write to standard output; the table is incomplete");
        }
        page = page(session, request.setAfter(page.getRuns(page.getRunsCount() - 1)));
      }
      out.flush();
      boolean older =
          !summaries && page(session, request.clearAfter().setSummaries(true)).getRunsCount() > 0;
      spec.commandLine()
          .getErr()
          .println(
              Units.count(written, "run")
                  + (older
                      ? "; older ones have expired, and --summaries exports what is left of them"
                      : ""));
    }
    if (!damaged.isEmpty()) {
      throw CommandFailure.failed(
          "the table has all but what is damaged in the database: "
              + Units.some(damaged, DAMAGED_NAMED));
    }
    return 0;
  }

  private static RunPage page(CollectorClient.Session session, ListRunsRequest.Builder request)
      throws IOException {
    return session.operator(collector -> collector.listRuns(request.build()));
  }
}
