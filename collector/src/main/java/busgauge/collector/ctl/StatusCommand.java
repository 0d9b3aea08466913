package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.service.Findings;
import busgauge.collector.service.SharedAdvice;
import busgauge.collector.service.json.FindingJson;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;
import busgauge.v1.FleetStatus;
import busgauge.v1.StatusRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description =
        "Show the findings, the advice and the cards, worst first. Exit with 1 if a host that is"
            + " not paused has a finding.")
final class StatusCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "HOST",
      description =
          "Only these hosts, by name or by a label such as rack=r3; * stands for anything.")
  List<String> hosts = List.of();

  @Option(names = "--findings", description = "Leave out hosts that have none.")
  boolean onlyFindings;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    FleetStatus fleet =
        client.operator(
            collector ->
                collector.getStatus(StatusRequest.newBuilder().addAllHosts(hosts).build()));
    // A pooled finding has no findings of cards to stand for.
    List<Finding> pooled =
        fleet.getFleetFindingsList().stream()
            .filter(finding -> finding.getPooledHostsCount() > 0)
            .toList();
    List<Finding> findings = fleet.getHostsList().stream().flatMap(Findings::of).toList();
    if (output.json()) {
      fleet
          .getFleetFindingsList()
          .forEach(finding -> output.print(FindingJson.of(finding).put("type", "fleet_finding")));
    } else {
      Findings.condensed(fleet.getFleetFindingsList(), fleet.getHostsList()).forEach(this::explain);
      if (!onlyFindings) {
        SharedAdvice.of(fleet.getHostsList()).forEach(this::explain);
      }
    }
    StatusView.print(
        fleet.getHostsList().stream()
            .filter(host -> !onlyFindings || Findings.of(host).findAny().isPresent())
            .toList(),
        output);
    if (!output.json()) {
      output.line(
          fleet.getHostsCount() == 0
              ? "No agent has reported yet. Start one with 'busgauge-agent run'."
              : Units.count(fleet.getHostsCount(), "host")
                  + ", "
                  + Units.count(Findings.cards(fleet.getHostsList()), "card")
                  + ", "
                  + Units.count(findings.size() + pooled.size(), "open finding")
                  + ". Figures are pinned transfers in GB/s.");
    }
    return pooled.isEmpty()
            && fleet.getHostsList().stream()
                .allMatch(
                    host -> host.getAbsence().hasPause() || Findings.of(host).findAny().isEmpty())
        ? 0
        : 1;
  }

  private void explain(Finding finding) {
    output.line(
        FindingText.subject(finding)
            + ": "
            + Vocabulary.KIND.word(finding.getKind())
            + ", cause "
            + FindingText.cause(finding)
            + ", since "
            + FindingText.minute(finding.getOnsetUnixMillis())
            + " UTC, id "
            + finding.getId());
    output.line("  " + finding.getEvidence());
    output.line("  Next: " + finding.getNextCheck());
    output.line("");
  }

  private void explain(SharedAdvice advice) {
    output.line("Advice on " + advice.topic() + " for " + advice.where() + ":");
    output.line("  " + advice.text());
    output.line("  Next: " + advice.remedy());
    output.line("");
  }
}
