package busgauge.deploy.promises;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.client.Secret;
import busgauge.collector.access.SecretsFolder;
import busgauge.collector.access.ServerIdentity;
import busgauge.collector.notify.Webhook;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.server.CollectorMain;
import busgauge.collector.server.ServerSettings;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.io.KernelFiles;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine.Model.CommandSpec;

/** Holds the reference pages to the code. */
class DocsIT {
  private static final Path DOCS = Path.of("../docs");

  private static Set<String> found(String regex, String text) {
    return Pattern.compile(regex)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @Test
  void theMetricsPageListsEveryMetricAndLabelAndNoOther(@TempDir Path folder) throws Exception {
    Result.of(CollectorMain.program(), "init", "--secrets", folder).expect(0);
    SecretsFolder secrets = new SecretsFolder(folder);
    String page = Files.readString(DOCS.resolve("metrics.md"));
    try (Lab lab = new Lab(Lab.sqlite(folder));
        Lab secured =
            new Lab(
                Lab.sqlite(folder),
                new ServerSettings.Security(
                    new ServerIdentity(secrets.certificate(), secrets.key()), secrets, false),
                null,
                new ServerSettings.Notifications(
                    "",
                    new Webhook(new Secret("http://127.0.0.1:" + Child.freePort())),
                    Duration.ZERO,
                    null))) {
      List<SimulatedCard> cards = Lab.cards(3);
      cards.get(0).facts.getConditionsBuilder().setThrottle("thermal").setBesideJob(true);
      cards.get(0).facts.getLinkBuilder().setCardGeneration(6).setCardWidth(16);
      lab.rounds(3, cards);
      String surface =
          Surface.metrics(lab.get("/metrics") + secured.get("/metrics"))
              .collect(joining("\n", "", "\n"));
      assertThat(found("(?m)^\\| `(busgauge_\\w+)`", page))
          .isEqualTo(found("metric (\\w+)", surface));
      assertThat(found("`(\\w+)`", page)).containsAll(found("metric \\w+ (\\w+)", surface));
    }
  }

  @Test
  void theConfigurationPageListsEveryOptionAndNoOther() throws IOException {
    String page = Files.readString(DOCS.resolve("configuration.md"));
    for (String program : Surface.programs().keySet()) {
      String section = page.replaceFirst("(?s).*?\n## " + program + "\n(.*?)(\n## .*|$)", "$1");
      String options =
          Surface.options()
              .filter(line -> line.startsWith("option " + program + " "))
              .collect(joining("\n"));
      assertThat(found("`(--[a-z-]+)", section))
          .as(program)
          .isEqualTo(
              Sets.difference(
                  found(" (--[a-z-]+)", options),
                  Set.of("--help", "--version", "--config", "--json", "--log-level")));
    }
  }

  @Test
  void everyLinkBetweenPagesLeadsSomewhere() throws IOException {
    for (Path page :
        Iterables.concat(
            List.of(Path.of("../README.md"), Path.of("../CHANGELOG.md")), KernelFiles.list(DOCS))) {
      if (page.toString().endsWith(".md")) {
        for (String link : found("]\\(([^):]+)\\)", Files.readString(page))) {
          List<String> parts = Splitter.on('#').splitToList(link);
          Path target = parts.get(0).isEmpty() ? page : page.resolveSibling(parts.get(0));
          assertThat(target).as(page.toString()).exists();
          if (parts.size() > 1) {
            assertThat(found("(?m)^#+ (.*)", Files.readString(target)))
                .as("%s in %s", link, page)
                .map(
                    heading ->
                        heading
                            .toLowerCase(Locale.ROOT)
                            .replaceAll("[^\\w -]", "")
                            .replace(' ', '-'))
                .contains(parts.get(1));
          }
        }
      }
    }
  }

  @Test
  void everyCommandHasAnExampleWithOptionsThatItHas() {
    for (String program : Surface.programs().keySet()) {
      String help = Result.of(Surface.programs().get(program), "--help").expect(0).out();
      Set<String> examples = found("(?m)\\$ " + program + " ([^>\\n]+)", help);
      assertThat(examples).hasSize(Surface.programs().get(program).allCommands().size() - 1);
      for (String example : examples) {
        List<String> words =
            Pattern.compile("'[^']*'|\\S+")
                .matcher(example)
                .results()
                .map(word -> word.group().replace("'", ""))
                .toList();
        CommandSpec command =
            Surface.programs().get(program).allCommands().stream()
                .filter(spec -> spec.name().equals(words.get(0)))
                .findFirst()
                .orElseThrow();
        assertThat(words)
            .filteredOn(word -> word.startsWith("--"))
            .allMatch(
                option -> command.findOption(option) != null, "is an option of " + words.get(0));
        assertThat(Result.of(Surface.programs().get(program), words.get(0), "--help").out())
            .contains("Example:\n  $ " + program + " " + example);
      }
    }
  }
}
