package busgauge.collector.ctl;

import busgauge.advice.AdviceText;
import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.collector.service.json.FindingJson;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.v1.AcceptFindingsRequest;
import busgauge.v1.ActionResult;
import busgauge.v1.HostsRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "accept",
    description =
        "Close findings by accepting the present bandwidth or link as normal. A further loss opens"
            + " a new finding.")
final class AcceptCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "HOST",
      arity = "1..*",
      description =
          "Names or labels such as rack=r3; * stands for anything. Or UUIDs, findings' ids, or a"
              + " host and the address of one card.")
  List<String> hosts;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      required = true,
      description = "Why; it stays in the card's history and in the log.")
  String reason;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      split = ",",
      description = "Only findings of these kinds. Default: all but corrupt.")
  List<String> kinds = List.of();

  @Option(
      names = "--cause",
      paramLabel = "CAUSE",
      split = ",",
      description = "Only findings with these causes.")
  List<String> causes = List.of();

  @Option(
      names = "--culprit",
      paramLabel = "VALUE",
      description = "Only findings that blame this value.")
  String culprit = "";

  @Option(
      names = "--advice",
      paramLabel = "TOPIC",
      split = ",",
      description =
          "Only advice of these topics, such as slot, and no finding. With no filter at all, a"
              + " host's advice is accepted along with its findings.")
  List<String> topics = List.of();

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      description = "When they open again, unless mended: a date or time, or a span such as 30d.")
  Deadline until = Deadline.NEVER;

  @Option(names = "--dry-run", description = "List what would close, and change nothing.")
  boolean dryRun;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    AcceptFindingsRequest.Builder request =
        AcceptFindingsRequest.newBuilder()
            .setCulprit(culprit)
            .setDryRun(dryRun)
            .setWhere(
                HostsRequest.newBuilder()
                    .addAllHosts(hosts)
                    .setReason(reason)
                    .setUntilUnixMillis(until.unixMillis()));
    kinds.forEach(
        kind -> request.addKinds(CommandFailure.parsing("--kind", kind, Vocabulary.KIND::parse)));
    causes.forEach(
        cause ->
            request.addCauses(CommandFailure.parsing("--cause", cause, Vocabulary.CAUSE::parse)));
    topics.forEach(
        topic ->
            request.addAdvice(CommandFailure.parsing("--advice", topic, Vocabulary.ADVICE::parse)));
    ActionResult result = client.operator(collector -> collector.acceptFindings(request.build()));
    result
        .getAdviceList()
        .forEach(
            advice ->
                output.remark(
                    (dryRun ? "would put" : "put")
                        + " away advice on "
                        + AdviceText.topic(advice)
                        + ": "
                        + advice.getText()));
    if (dryRun) {
      result
          .getWouldCloseList()
          .forEach(
              finding ->
                  output.either(
                      FindingJson.of(finding),
                      "would close "
                          + FindingText.subject(finding)
                          + " "
                          + FindingText.brief(finding)
                          + ": "
                          + finding.getEvidence()));
      output.remark(
          Units.count(result.getWouldCloseCount(), "finding")
              + " of "
              + Units.count(result.getHostsCount(), "host")
              + "; nothing was changed.");
    } else {
      ActionView.printEvents(result, "Accepted on", output);
    }
    return 0;
  }
}
