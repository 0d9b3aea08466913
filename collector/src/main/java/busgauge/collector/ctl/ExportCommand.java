package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.collector.runtable.RunTableWriter;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.ListRunsRequest;
import busgauge.v1.Run;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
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
  @Option(names = "--host", paramLabel = "NAME", description = "Only this host.")
  String host = "";

  @Option(names = "--pci", paramLabel = "ADDRESS", description = "Only cards at this address.")
  String pci = "";

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "A date or time, or a span such as 7d.")
  Moment since = Moment.UNSET;

  @Option(names = "--until", paramLabel = "WHEN", description = "The same, for the end.")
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
    try (CollectorClient.Session session = client.open()) {
      List<Run> page = page(session, request);
      RunTableWriter table = new RunTableWriter(out);
      for (; !page.isEmpty(); page = page(session, request.setAfter(page.get(page.size() - 1)))) {
        for (Run run : page) {
          table.write(run);
        }
        written += page.size();
        if (out.checkError()) {
          throw CommandFailure.failed("cannot write to standard output; the table is incomplete");
        }
      }
      out.flush();
      boolean older =
          !summaries && !page(session, request.clearAfter().setSummaries(true)).isEmpty();
      spec.commandLine()
          .getErr()
          .println(
              Units.count(written, "run")
                  + (older
                      ? "; older ones have expired, and --summaries exports what is left of them"
                      : ""));
    }
    return 0;
  }

  private static List<Run> page(CollectorClient.Session session, ListRunsRequest.Builder request)
      throws IOException {
    return session.operator(collector -> collector.listRuns(request.build())).getRunsList();
  }
}
