package busgauge.agent.cli;

import busgauge.cli.CommandFailure;
import busgauge.io.KernelFiles;
import busgauge.model.Labels;
import busgauge.model.SiteLabels;
import busgauge.v1.HostLabels;
import busgauge.v1.Run;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What this machine is called in the fleet. */
final class HostOptions {
  @Option(
      names = "--host",
      paramLabel = "NAME",
      description = "This machine's name in the fleet. Default: its host name.")
  @Nullable String host;

  @Option(
      names = "--labels",
      paramLabel = "NAME=VALUE",
      split = ",",
      description =
          "This host's labels, such as rack=r3,team=vision. They select hosts in commands, and"
              + " appear in metrics and alerts.")
  List<String> labels = List.of();

  String name() {
    String name = host != null ? host.strip() : KernelFiles.hostName();
    Labels.problem(name, true)
        .ifPresent(
            problem -> {
              throw CommandFailure.badInput("--host " + problem);
            });
    return name;
  }

  /** Gives each run an id, and this host's name and labels. */
  UnaryOperator<Run> stamp() {
    String name = name();
    HostLabels parsed =
        CommandFailure.parsing(
            "--labels",
            "",
            unused -> SiteLabels.parse(labels.stream().filter(label -> !label.isBlank()).toList()));
    return run ->
        run.toBuilder().setId(UUID.randomUUID().toString()).setHost(name).setLabels(parsed).build();
  }
}
