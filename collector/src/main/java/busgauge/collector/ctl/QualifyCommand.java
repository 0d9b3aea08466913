package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.format.JsonObject;
import busgauge.format.Units;
import busgauge.v1.HostVerdict;
import busgauge.v1.Qualification;
import busgauge.v1.QualifyRequest;
import busgauge.v1.Requirements;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "qualify",
    description = {
      "Measure new machines, and say PASS or FAIL of each, with reasons. Exit with 1 if any fails.",
      "Use it once, on a delivery. To hold hosts to a standard from now on, use 'expect'. To learn"
          + " what to change on one machine, run 'busgauge-agent doctor' there."
    })
final class QualifyCommand implements Callable<Integer> {

  @Parameters(
      paramLabel = "HOST",
      arity = "1..*",
      description = "Names or labels such as rack=r3; * stands for anything.")
  List<String> hosts;

  @Option(
      names = "--like",
      paramLabel = "HOST",
      description = "A known good host. Default: compare the hosts with each other.")
  String like = "";

  @Mixin RequirementOptions requirements;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Write one self-contained HTML file for the vendor.")
  @Nullable Path report;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      defaultValue = "5m",
      description =
          "How long to wait for connected hosts, before taking their latest runs. Default: 5m.")
  Duration wait;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    QualifyRequest request = request();
    Qualification result;
    try (CollectorClient.Session session = client.open()) {
      // A misspelt name is refused before anyone has waited.
      var unused = session.operator(collector -> collector.qualify(request));
      if (!new MeasureRequests(session, "", true, wait, output).round(hosts).complete()) {
        output.remark("Those hosts are judged by their latest runs.");
      }
      result =
          session.operator(
              collector ->
                  collector.qualify(request.toBuilder().setReport(report != null).build()));
    }
    for (HostVerdict host : result.getHostsList()) {
      output.either(
          new JsonObject()
              .put("host", host.getHost())
              .put("passed", host.getReasonsCount() == 0)
              .put("reasons", host.getReasonsList()),
          (host.getReasonsCount() == 0 ? "PASS  " : "FAIL  ") + host.getHost());
      if (!output.json()) {
        host.getReasonsList().forEach(reason -> output.line("      " + reason));
      }
    }
    long failed = result.getHostsList().stream().filter(host -> host.getReasonsCount() > 0).count();
    output.remark(
        failed
            + " of "
            + Units.count(result.getHostsCount(), "host")
            + " failed. "
            + result.getBasis());
    if (report != null) {
      Files.writeString(report, result.getReport().getHtml());
    }
    return failed > 0 ? 1 : 0;
  }

  private QualifyRequest request() {
    QualifyRequest.Builder request = QualifyRequest.newBuilder().addAllHosts(hosts).setLike(like);
    Requirements required = requirements.required();
    request
        .setCards(required.getCards())
        .setLinkGeneration(required.getLinkGeneration())
        .setLinkWidth(required.getLinkWidth())
        .setMinBytesPerSecond(required.getMinBytesPerSecond());
    if (report != null
        && (Files.isDirectory(report)
            || !Files.isWritable(report.toAbsolutePath().resolveSibling(".")))) {
      throw CommandFailure.badInput(
          "--report " + report + " must be a file in a folder that can be written to");
    }
    return request.build();
  }
}
