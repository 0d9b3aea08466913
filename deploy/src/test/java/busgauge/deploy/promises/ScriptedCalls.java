package busgauge.deploy.promises;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.client.Secret;
import busgauge.collector.rig.AgentLink;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Http;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.server.CollectorMain;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.v1.AccessGrpc;
import busgauge.v1.JoinRequest;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * What scripts see when they call the programs: exit statuses, JSON fields with their types, the
 * run table's columns, routes and the types of metrics. Each is a line, and a later release may
 * only add lines.
 */
final class ScriptedCalls {
  private static final String BAD_DRIVER = "570.86.15 575.51.03";

  private final Set<String> lines = new TreeSet<>();
  private final Path folder;

  /** {@code folder} is an empty one, for the files that commands read and write. */
  ScriptedCalls(Path folder) {
    this.folder = folder;
  }

  Set<String> lines() {
    return lines;
  }

  /** How many values each option and parameter takes, and whether it must be given. */
  void readArguments() {
    Surface.programs()
        .forEach(
            (program, commands) -> {
              for (CommandSpec command : commands.allCommands()) {
                String name =
                    program + (command.name().equals(program) ? "" : " " + command.name());
                command
                    .options()
                    .forEach(
                        option ->
                            lines.add(
                                "option "
                                    + name
                                    + " "
                                    + option.longestName()
                                    + " takes "
                                    + option.arity()));
                lines.add(
                    "required "
                        + name
                        + " "
                        + command.args().stream()
                            .filter(argument -> argument.required())
                            .map(
                                argument ->
                                    argument instanceof OptionSpec option
                                        ? option.longestName()
                                        : "parameter")
                            .sorted()
                            .toList());
              }
            });
  }

  /** {@code busgauge} runs that command with the given arguments and no others. */
  void callOperatorCommands(Function<List<String>, Result> busgauge) throws Exception {
    String url = Lab.sqlite(folder);
    try (Lab lab = new Lab(url)) {
      Function<List<String>, Result> connected =
          words -> busgauge.apply(Result.words(words, "--collector", lab.route(null).address()));
      List<SimulatedCard> cards = Lab.cards(4);
      cards.forEach(card -> card.facts.getLinkBuilder().setCorrectableErrors(0));
      lab.rounds(6, cards);
      call("busgauge", connected, "healthy", "status --json");
      cards.get(3).facts.getCardBuilder().setDriver("580.10");
      cards.subList(0, 3).forEach(Lab::installBadDriver);
      lab.rounds(3, cards);
      cards.forEach(card -> card.facts.getMachineBuilder().setKernel("6.8.0-52"));
      lab.rounds(3, cards);
      call("busgauge", connected, "findings", "status --json");
      call("busgauge", connected, "unknown host", "status h9");
      call("busgauge", connected, "known card", "history h1 --json");
      call("busgauge", connected, "unknown host", "history h9");
      call("busgauge", connected, "regression", "compare driver " + BAD_DRIVER + " --json");
      call("busgauge", connected, "harmless", "compare kernel 6.8.0-51 6.8.0-52 --json");
      call("busgauge", connected, "one host", "compare driver 570.86.15 580.10 --json");
      call("busgauge", connected, "unknown value", "compare bios 2.4 9.9");
      call("busgauge", connected, "known card", "report h1 --json --output @report.html");
      call("busgauge", connected, "no answer", "measure h1 --wait 1ms");
      measure(lab, connected, cards.get(3));
      exchangeTables(busgauge, connected);
      readRoutes(lab);
      call("busgauge", connected, "findings", "findings --json");
      call("busgauge", connected, "unknown host", "findings h9");
      call("busgauge", connected, "passes", "qualify h4 --wait 1ms --json");
      call("busgauge", connected, "fails", "qualify h4 --cards 2 --wait 1ms --json");
      call("busgauge", connected, "preview", "accept h1 --reason known --dry-run --json");
      call("busgauge", connected, "open finding", "accept h1 --reason known --json");
      call("busgauge", connected, "nothing open", "accept h4 --reason known");
      call("busgauge", connected, "known host", "retire h2 --json");
      call("busgauge", connected, "unknown host", "retire h9");
      call("busgauge", connected, "new name", "grant join spare @spare.token --json");
      call("busgauge", connected, "taken name", "grant join spare @other.token");
      call("busgauge", connected, "known token", "revoke token spare --json");
      call("busgauge", connected, "unknown host", "revoke host h9");
      join(lab, "h1");
      call("busgauge", connected, "any", "credentials --json");
      call("busgauge", connected, "known host", "admit h1 --json");
      call("busgauge", connected, "unknown host", "admit h9");
      call("busgauge", connected, "known host", "pause h3 --until 4h --reason power --json");
      call("busgauge", connected, "paused host", "resume h3 --json");
      call("busgauge", connected, "known host", "rename h4 h5 --json");
      call("busgauge", connected, "unknown host", "rename h9 h10");
      String log = call("busgauge", connected, "any", "log --json").out();
      Matcher accept = Pattern.compile("\"id\":\"?(\\d+).*\"accept\"").matcher(log);
      assertThat(accept.find()).isTrue();
      call("busgauge", connected, "an accept", "undo " + accept.group(1) + " --json");
      call("busgauge", connected, "unknown action", "undo 999");
      call("busgauge", connected, "closed ones", "findings --all --json");
      for (String route : List.of("/api/v1/findings", "/api/v1/cards", "/api/v1/log")) {
        for (JsonNode object : new ObjectMapper().readTree(lab.get(route))) {
          addFields("json " + route + " ", object);
        }
      }
    }
    call("busgauge", busgauge, "no collector", "status --collector 127.0.0.1:" + Child.freePort());
    call("busgauge", busgauge, "any", "completion");
    call("busgauge", busgauge, "unknown option", "status --no-such-option");
    callCollectorCommands(url);
  }

  private void measure(Lab lab, Function<List<String>, Result> busgauge, SimulatedCard card)
      throws Exception {
    AgentLink agent = lab.connect(card.facts.getHost());
    agent.deliver(card.run(lab.now().plusSeconds(1), series -> 1));
    CompletableFuture<?> measuring =
        CompletableFuture.runAsync(
            () ->
                call(
                    "busgauge",
                    busgauge,
                    "measured",
                    "measure " + card.facts.getHost() + " --json"));
    assertThat(agent.commands.take().getPci()).isEmpty();
    agent.deliver(card.run(lab.now().plusSeconds(2), series -> 1));
    measuring.join();
  }

  private static void join(Lab lab, String host) throws IOException {
    ManagedChannel channel = lab.route(null).open();
    try {
      var unused =
          AccessGrpc.newBlockingStub(channel)
              .join(
                  JoinRequest.newBuilder()
                      .setHost(host)
                      .setSecretSha256(Secret.random().sha256())
                      .build());
    } finally {
      channel.shutdownNow();
    }
  }

  private void exchangeTables(
      Function<List<String>, Result> alone, Function<List<String>, Result> connected)
      throws IOException {
    String table = call("busgauge", connected, "all", "export").out();
    List<String> columns = Splitter.on(',').splitToList(table.lines().findFirst().orElseThrow());
    columns.forEach(column -> lines.add("column " + columns.indexOf(column) + " " + column));
    Files.writeString(folder.resolve("runs.csv"), table);
    Files.writeString(folder.resolve("bad.csv"), "no,table\n");
    call("busgauge", connected, "unknown host", "export --host h9");
    call("busgauge", connected, "good table", "import @runs.csv --json");
    call("busgauge", connected, "bad table", "import @bad.csv");
    call("busgauge", alone, "findings", "replay @runs.csv --json");
    call("busgauge", alone, "bad table", "replay @bad.csv");
    call("busgauge", alone, "any", "demo");
  }

  private void readRoutes(Lab lab) throws Exception {
    for (String path :
        List.of(
            "/",
            "/?q=h1",
            "/card?host=h1&pci=0000:17:00.0&days=7",
            "/card?host=h9",
            "/card?host=h1&days=x",
            "/compare",
            "/host?name=h1",
            "/host?name=h9",
            "/findings",
            "/finding?id=000000000000",
            "/log",
            "/runbook",
            "/api/v1/findings",
            "/api/v1/cards",
            "/api/v1/log",
            "/metrics",
            "/metrics?shard=0&shards=2",
            "/metrics?shard=2",
            "/-/healthy",
            "/-/ready",
            "/no-such-page")) {
      HttpResponse<String> reply = Http.get(lab.httpPort(), path);
      lines.add(
          "route "
              + path
              + " "
              + reply.statusCode()
              + (reply.statusCode() == 200
                  ? " " + reply.headers().firstValue("Content-Type").orElseThrow()
                  : ""));
    }
    lab.get("/metrics")
        .lines()
        .filter(line -> line.startsWith("# TYPE ") && !line.contains("_jvm_"))
        .forEach(line -> lines.add(line.replace("# TYPE", "type")));
  }

  private void callCollectorCommands(String url) {
    Function<List<String>, Result> collector = words -> Result.of(CollectorMain.program(), words);
    call("busgauge-collector", collector, "new folder", "init --secrets @secrets --json");
    call("busgauge-collector", collector, "bad name", "init --secrets @secrets --names a:1");
    call("busgauge-collector", collector, "new file", "backup @backup.db --json --database " + url);
    call("busgauge-collector", collector, "existing file", "backup @backup.db --database " + url);
    call(
        "busgauge-collector",
        collector,
        "empty target",
        "restore @backup.db --data @restored --json");
    call("busgauge-collector", collector, "full target", "restore @backup.db --data @restored");
    call("busgauge-collector", collector, "no file", "restore @missing.db --data @restored");
    call("busgauge-collector", collector, "any", "rejudge --json --data @restored");
    call("busgauge-collector", collector, "no webhook", "notify-test");
  }

  /** On PoCL. {@code agent} runs busgauge-agent with the given arguments. */
  void callAgentCommands(Function<List<String>, Result> agent) throws IOException {
    Path device = Files.createDirectories(folder.resolve("devices/pci0000:00/0000:00:06.0"));
    for (String which : List.of("current", "max")) {
      Files.writeString(device.resolve(which + "_link_speed"), "16.0 GT/s PCIe");
      Files.writeString(device.resolve(which + "_link_width"), "16");
    }
    Files.createSymbolicLink(
        Files.createDirectories(folder.resolve("bus/pci/devices")).resolve("0000:00:06.0"), device);
    String cpu = " --device-type cpu --json";
    String card = cpu + " --lock-file @lock";
    for (String command :
        List.of(
            "devices" + cpu,
            "doctor" + card,
            "bench --size 1MiB" + card,
            "check --size 1MiB --state @" + card,
            "phases --size 64KiB" + card,
            "advise --size 64KiB" + card,
            "sweep --from 64KiB --to 128KiB" + card,
            "cliff --from 8MiB --to 9MiB" + card,
            "link --pci 00:06.0 --sysfs @ --json",
            "topology --size 1MiB" + card,
            "run --once --profile quick --size 1MiB --textfile @metrics.prom --device-type cpu"
                + " --lock-file @lock")) {
      call("busgauge-agent", agent, "works", command);
    }
    call("busgauge-agent", agent, "unknown card", "bench --cards 0000:ff:00.0" + card);
    call("busgauge-agent", agent, "unknown card", "check --cards 0000:ff:00.0 --state @" + card);
    call("busgauge-agent", agent, "nowhere to send", "run --once");
    call("busgauge-agent", agent, "no run", "yield --for 1ms --lock-file @lock");
  }

  /** In {@code arguments}, {@code @} stands for the folder. */
  @CanIgnoreReturnValue
  private Result call(
      String program, Function<List<String>, Result> runner, String situation, String arguments) {
    List<String> words =
        Splitter.on(' ')
            .splitToStream(arguments)
            .map(word -> word.replaceFirst("^@", Matcher.quoteReplacement(folder + "/")))
            .toList();
    Result result = runner.apply(words);
    String command = program + " " + words.get(0);
    lines.add("exit " + command + " (" + situation + ") " + result.status());
    if (words.contains("--json")) {
      result.json().forEach(object -> addFields("json " + command + " ", object));
    }
    return result;
  }

  /** The type is left out for the agent, since which facts it knows depends on the machine. */
  private void addFields(String prefix, JsonNode object) {
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      String name = prefix + field.getKey();
      JsonNode value = field.getValue();
      lines.add(name);
      if (!value.isNull() && !prefix.startsWith("json busgauge-agent")) {
        lines.add(name + " " + value.getNodeType());
      }
      // Whether a search finds a cliff depends on the machine too.
      if (!field.getKey().equals("cliffs")) {
        for (JsonNode part : value.isArray() ? value : List.of(value)) {
          addFields(name + ".", part);
        }
      }
    }
  }
}
