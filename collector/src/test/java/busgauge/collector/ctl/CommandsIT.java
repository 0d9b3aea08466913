package busgauge.collector.ctl;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.AgentLink;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Stored;
import busgauge.collector.rig.Wait;
import busgauge.collector.server.CollectorMain;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsIT {
  @TempDir Path folder;
  private Lab lab;

  @BeforeEach
  void start() throws IOException {
    lab = new Lab(Lab.sqlite(folder));
  }

  @AfterEach
  void stop() {
    lab.close();
  }

  @Test
  void aWrongNameIsNeverTakenForAHealthyHost() throws Exception {
    lab.rounds(
        3, List.of(Lab.card("h1"), new SimulatedCard("h1", "0000:3d:00.0", "Simulated", 5, 16)));
    for (String command : List.of("status", "history", "measure", "retire", "report")) {
      lab.busgauge(command, "h2").refused(2, "is called h2");
    }
    lab.busgauge("report", "h1").refused(2, "say which card", "0000:3d:00.0");
    lab.busgauge("compare", "driver", "570.86.15", "580.10")
        .refused(2, "580.10", "there is 570.86.15");
    lab.busgauge("accept", "h1", "--reason", "x").refused(1, "nothing to accept");
    lab.busgauge("export", "--since", "01/02/2026").refused(2, "--since", "write 2026-11-02");
    lab.busgauge("export", "--host", "h2").refused(2, "is called h2");
    Result.of(CollectorMain.program(), "--data", folder, "backup", folder.resolve("b"))
        .refused(2, "put --data after 'backup'");
  }

  @Test
  void aBadRowIsNamedAndNothingIsImported() throws Exception {
    lab.rounds(2, Lab.cards(1));
    String table =
        lab.busgauge("export").out().replace(",h1,", ",h2,")
            + "2026-03-02T07:00:00Z,h2,gpu0,c,d,map,none,sideways,4,1\n";
    lab.busgauge("import", Files.writeString(folder.resolve("bad.csv"), table))
        .refused(2, "line 48, column direction");
    assertThat(Stored.runs(lab.route(null))).hasSize(2);
  }

  @Test
  void aHarmlessDriverPasses() throws Exception {
    List<SimulatedCard> cards = Lab.cards(3);
    lab.rounds(4, cards);
    cards.forEach(card -> card.facts.getCardBuilder().setDriver("580.10"));
    cards.get(0).scale(series -> true, 0.98);
    lab.rounds(4, cards);
    JsonNode verdict =
        Iterables.getLast(
            lab.busgauge("compare", "driver", "570.86.15", "580.10", "--json").expect(0).json());
    assertThat(verdict.toString()).contains("\"verdict\":\"no_regression\"", "\"paired\":true");
  }

  @Test
  void chipsetsAreComparedAcrossLikeCards() throws Exception {
    List<SimulatedCard> cards = Lab.cards(6);
    for (SimulatedCard card : cards.subList(0, 3)) {
      card.facts.getMachineBuilder().setChipset("1022:1483");
      card.scale(series -> true, 0.85);
    }
    lab.rounds(3, cards);
    assertThat(lab.busgauge("compare", "chipset", "8086:352a", "1022:1483").expect(1).out())
        .contains("3 + 3", "-15.0%", "like cards of different hosts");
  }

  @Test
  void measureSaysWhichHostsGaveNoResult() throws Exception {
    lab.rounds(1, Lab.cards(2));
    lab.rounds(1, Lab.cards(1));
    lab.busgauge("measure", "h*", "--wait", "1s")
        .refused(1, "h2: no agent is connected", "h1: no result within 1s");
  }

  @Test
  void aCommandTriesTheNextCollector() throws Exception {
    String nobody = "127.0.0.1:" + Child.freePort();
    assertThat(lab.busgauge("status", "--collector", nobody).expect(0).out())
        .contains("No agent has reported yet");
    Result.of(OperatorMain.program(), "status", "--collector", nobody)
        .refused(1, nobody, "Connection refused");
  }

  @Test
  void completionOffersCommandsAndTheirOptions() throws Exception {
    Path script =
        Files.writeString(
            folder.resolve("completion"),
            Result.of(OperatorMain.program(), "completion").expect(0).out());
    assertThat(
            Child.run(
                    "bash",
                    "-c",
                    ". \"$0\"; COMP_LINE='busgauge accept --rea'; COMP_WORDS=($COMP_LINE);"
                        + " COMP_CWORD=2; _complete_busgauge; echo $COMPREPLY",
                    script)
                .out())
        .isEqualTo("--reason\n");
  }

  @Test
  void findingsAndTheLogTellWhatHappenedAndRejudgeKeepsIt() throws Exception {
    String url = Lab.sqlite(folder);
    try (Lab live = new Lab(url)) {
      List<SimulatedCard> cards = Lab.cards(2);
      live.rounds(6, cards);
      cards.forEach(Lab::installBadDriver);
      live.rounds(3, cards);
      live.busgauge("retire", "h2", "--reason", "sold").expect(0);
      Result open = live.busgauge("findings", "--json").expect(0);
      assertThat(open.json()).singleElement().matches(finding -> finding.get("closed").isNull());
      assertThat(live.busgauge("findings", "--since", "2026-03-01").out())
          .contains(open.json().get(0).get("id").asText())
          .containsPattern("h2 .* drop .* retired");
      Result rejudged = Result.of(CollectorMain.program(), "rejudge", "--database", url).expect(0);
      // A retired card is not judged.
      assertThat(rejudged.out()).contains("Judged 9 runs: 1 open finding; 0 opened");
      assertThat(rejudged.err()).contains("100%");
      live.restart();
      assertThat(live.busgauge("findings", "--json")).isEqualTo(open);
      assertThat(live.busgauge("log").out())
          .containsPattern(
              System.getProperty("user.name")
                  + " \\(no token\\) +retire +h2 +closed 1 finding +sold")
          .contains("rejudge");
    }
  }

  @Test
  void aTrialIsOneStepAndAScriptCanTellNoAnswerFromAFinding() throws Exception {
    SimulatedCard card = Lab.card("h1");
    AgentLink agent = lab.connect("h1");
    agent.deliver(card.run(lab.now(), series -> 1));
    CompletableFuture<Result> measuring =
        CompletableFuture.supplyAsync(() -> lab.busgauge("measure", "h1", "--runs", 3));
    for (int run = 1; run <= 3; run++) {
      assertThat(agent.commands.take().getWholeMachine()).isFalse();
      agent.deliver(card.run(lab.now().plusSeconds(run), series -> 1));
    }
    assertThat(measuring.join().expect(0).err()).contains("Run 3 of 3");
    Result.of(
            OperatorMain.program(),
            "status",
            "--detailed-exit",
            "--collector",
            "127.0.0.1:" + Child.freePort())
        .refused(4, "Connection refused");
  }

  @Test
  void qualifyHasTheWholeMachineMeasuredAndWritesAReport() throws Exception {
    SimulatedMachine host = new SimulatedMachine("new1", 2, "Simulated", 5);
    lab.rounds(1, host.cards);
    AgentLink agent = lab.connect("new1");
    agent.deliver(host.cards.get(0).run(lab.now().plusSeconds(1), series -> 1));
    Path report = folder.resolve("vendor.html");
    CompletableFuture<Result> qualifying =
        CompletableFuture.supplyAsync(
            () ->
                lab.busgauge(
                    "qualify",
                    "new*",
                    "--link",
                    "gen5x16",
                    "--min",
                    "50GB/s",
                    "--report",
                    report,
                    "--json"));
    assertThat(agent.commands.take().getWholeMachine()).isTrue();
    host.cards.get(1).facts.getLinkBuilder().setWidth(8);
    host.round(lab.now().plusSeconds(2), series -> 1).forEach(agent::deliver);
    assertThat(qualifying.join().expect(1).out())
        .contains("\"host\":\"new1\",\"passed\":false", "Gen5 x8");
    assertThat(report).content().contains("FAIL", "SIM-new1-1");
    lab.busgauge("qualify", "new1", "--min", "50").refused(2, "--min", "50GB/s");
  }

  @Test
  void decisionsAreShownAndUndoneFromTheCommandLine() throws Exception {
    List<SimulatedCard> cards = Lab.cards(2);
    lab.rounds(6, cards);
    cards.forEach(Lab::installBadDriver);
    lab.rounds(3, cards);
    assertThat(
            lab.busgauge("accept", "h1", "h2", "--reason", "x", "--dry-run")
                .expect(0)
                .out()
                .lines())
        .hasSize(2);
    lab.busgauge("accept", "h1", "--reason", "until the fix", "--until", "2026-03-02T12:00:00Z")
        .expect(0);
    assertThat(lab.busgauge("pause", "h2", "--until", "4h", "--reason", "new fans").expect(0).out())
        .contains("busgauge undo 2");
    assertThat(lab.busgauge("status").expect(0).out())
        .containsPattern("paused +h2 .*new fans")
        .containsPattern("accepted +h1 .*until 2026-03-02 12:00 UTC.*until the fix");
    assertThat(lab.samples("")).noneMatch(line -> line.startsWith("busgauge_finding_open"));
    lab.pass(Duration.ofHours(2));
    Wait.until(() -> lab.busgauge("log").out().contains("expire"));
    lab.busgauge("undo", 2).expect(0);
    assertThat(lab.samples(""))
        .filteredOn(line -> line.startsWith("busgauge_finding_open{kind=\"drop\""))
        .hasSize(2);
    lab.busgauge("undo", 9).refused(2, "no action 9");
    lab.busgauge("pause", "h1", "--until", "2020-01-01", "--reason", "x").refused(2, "has passed");
  }

  @Test
  void aDaysHistoryShowsEveryCardOfAHostAndItsSlowHours() throws Exception {
    List<SimulatedCard> cards =
        List.of(Lab.card("h1"), new SimulatedCard("h1", "0000:3d:00.0", "Simulated", 5, 16));
    lab.rounds(95, cards);
    cards.get(1).scale(series -> true, 0.5);
    lab.rounds(40, cards);
    cards.get(1).scale(series -> true, 2);
    lab.rounds(40, cards);
    assertThat(
            lab.busgauge(
                    "history", "h1", "--since", "2026-03-03", "--until", "2026-03-03T23:59:00Z")
                .expect(0)
                .out())
        .contains("h1 0000:17:00.0", "h1 0000:3d:00.0")
        .containsPattern("2026-03-03 08:00 +17:45 +40 +measured +26.78")
        .doesNotContain("2026-03-02", "2026-03-04");
    assertThat(lab.busgauge("findings", "--until", "2026-03-03").out()).contains("No finding.");
    assertThat(lab.busgauge("findings", "--until", "2026-03-04").out())
        .contains("the bandwidth is back");
    lab.busgauge("history", "h1", "--since", "1d", "--until", "2d")
        .refused(2, "--until is before --since");
  }
}
