package busgauge.deploy.promises;

import busgauge.agent.cli.AgentMain;
import busgauge.agent.probe.ProbeCommand;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandLineProgram;
import busgauge.collector.ctl.OperatorMain;
import busgauge.collector.rig.Lab;
import busgauge.collector.server.CollectorMain;
import busgauge.exposition.Metric;
import busgauge.v1.AccessProto;
import busgauge.v1.FindingProto;
import busgauge.v1.IngestProto;
import busgauge.v1.MeasurementProto;
import busgauge.v1.RunProto;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import com.google.protobuf.Descriptors;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What programs can be written against, as lines that a later release may only add to. */
final class Surface {
  private Surface() {}

  /** What agents and collectors say to each other, which a fleet needs while it is upgraded. */
  static Stream<Descriptors.FileDescriptor> promisedSchemas() {
    return Stream.of(
        AccessProto.getDescriptor(),
        FindingProto.getDescriptor(),
        IngestProto.getDescriptor(),
        MeasurementProto.getDescriptor(),
        RunProto.getDescriptor());
  }

  static Stream<String> schema() {
    return promisedSchemas()
        .flatMap(
            file ->
                Streams.concat(
                    file.getServices().stream()
                        .flatMap(service -> service.getMethods().stream())
                        .map(
                            rpc ->
                                "rpc "
                                    + rpc.getFullName()
                                    + " "
                                    + (rpc.isClientStreaming() ? "stream " : "")
                                    + rpc.getInputType().getName()
                                    + " "
                                    + (rpc.isServerStreaming() ? "stream " : "")
                                    + rpc.getOutputType().getName()),
                    file.getMessageTypes().stream()
                        .flatMap(message -> message.getFields().stream())
                        .map(Surface::field),
                    file.getEnumTypes().stream()
                        .flatMap(type -> type.getValues().stream())
                        .map(value -> "value " + value.getFullName() + " " + value.getNumber())));
  }

  private static String field(Descriptors.FieldDescriptor field) {
    String type =
        field.toProto().getTypeName().isEmpty()
            ? field.getType().name()
            : field.toProto().getTypeName();
    return "field "
        + field.getFullName()
        + " "
        + field.getNumber()
        + (field.isRepeated() ? " repeated " : field.hasPresence() ? " optional " : " ")
        + type;
  }

  static Map<String, CommandLineProgram> programs() {
    return ImmutableMap.of(
        "busgauge-agent",
        AgentMain.program(new Probes(new ProbeCommand(), Duration.ZERO)),
        "busgauge-collector",
        CollectorMain.program(),
        "busgauge",
        OperatorMain.program());
  }

  /** Such as {@code option busgauge-agent run --every}. */
  static Stream<String> options() {
    return programs().entrySet().stream()
        .flatMap(
            program ->
                program.getValue().allCommands().stream()
                    .flatMap(
                        command -> {
                          String name =
                              "option "
                                  + program.getKey()
                                  + (command.name().equals(program.getKey())
                                      ? ""
                                      : " " + command.name());
                          return Stream.concat(
                              Stream.of(name),
                              command.options().stream()
                                  .flatMap(option -> Arrays.stream(option.names()))
                                  .map(option -> name + " " + option));
                        }));
  }

  /** Each metric of a scrape, with each of its labels. */
  static Stream<String> metrics(String scrape) {
    Stream<String> labelled =
        scrape
            .lines()
            .filter(line -> !line.startsWith("#") && !line.contains("_jvm_"))
            .flatMap(
                line -> {
                  String name = "metric " + line.replaceFirst("[{ ].*", "");
                  return Stream.concat(
                      Stream.of(name),
                      Pattern.compile("[{,](\\w+)=\"")
                          .matcher(line)
                          .results()
                          .map(label -> name + " " + label.group(1)));
                });
    return Stream.concat(
            labelled, Arrays.stream(Metric.values()).map(metric -> "metric " + metric.fullName()))
        .distinct();
  }

  /** The fields of the JSON that the commands which read a fleet print. */
  static Stream<String> json(Lab lab) {
    return Stream.of(
            List.of("status"),
            List.of("history", "h1"),
            List.of("compare", "driver", "570.86.15", "575.51.03"))
        .flatMap(
            command ->
                lab.busgauge(command, "--json").json().stream()
                    .flatMap(line -> Streams.stream(line.fieldNames()))
                    .map(field -> "json " + command.get(0) + " " + field))
        .distinct();
  }

  static List<String> of(Lab lab) throws IOException, InterruptedException {
    return Streams.concat(schema(), options(), metrics(lab.get("/metrics")), json(lab))
        .sorted()
        .toList();
  }
}
