package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.format.JsonObject;
import busgauge.format.Units;
import busgauge.v1.HostVerdict;
import busgauge.v1.Qualification;
import busgauge.v1.QualifyRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "qualify",
    description =
        "Measure new machines, and say PASS or FAIL of each, with reasons. Exit with 1 if any"
            + " fails.")
final class QualifyCommand implements Callable<Integer> {
  private static final Pattern LINK = Pattern.compile("(?i)(?:gen ?)?([1-6]) ?x(\\d\\d?)");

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

  @Option(names = "--cards", paramLabel = "N", description = "How many cards each must have.")
  @Nullable Integer cards;

  @Option(
      names = "--link",
      paramLabel = "LINK",
      description = "The least link of each card, such as gen5x16.")
  @Nullable String link;

  @Option(
      names = "--min",
      paramLabel = "RATE",
      description = "The least pinned rate of each card, each way, such as 50GB/s.")
  @Nullable String min;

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
      if (!new Measuring(session, "", true, wait, output).round(hosts).complete()) {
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
    if (cards != null) {
      if (cards < 1) {
        throw CommandFailure.badInput("--cards must be at least 1");
      }
      request.setCards(cards);
    }
    if (link != null) {
      Matcher parts = LINK.matcher(link.strip());
      if (!parts.matches() || Integer.parseInt(parts.group(2)) == 0) {
        throw CommandFailure.badInput("--link: '" + link + "' is not a link, such as gen5x16");
      }
      request
          .setLinkGeneration(Integer.parseInt(parts.group(1)))
          .setLinkWidth(Integer.parseInt(parts.group(2)));
    }
    if (min != null) {
      request.setMinBytesPerSecond(CommandFailure.parsing("--min", min, Units::parseRate));
    }
    if (report != null
        && (Files.isDirectory(report)
            || !Files.isWritable(report.toAbsolutePath().resolveSibling(".")))) {
      throw CommandFailure.badInput(
          "--report " + report + " must be a file in a folder that can be written to");
    }
    return request.build();
  }
}
