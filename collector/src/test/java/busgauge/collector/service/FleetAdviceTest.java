package busgauge.collector.service;

import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_IOMMU;
import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_SLOT;
import static busgauge.v1.Direction.DIRECTION_BIDIRECTIONAL;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.collector.judge.Replayed;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.format.Units;
import busgauge.model.SeriesKeys;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class FleetAdviceTest extends WithCore {
  private List<String> advice(String... hosts) {
    return SharedAdvice.of(core.services.status().of(List.of(hosts)).getHostsList()).stream()
        .map(each -> each.topic() + " " + each.where() + ": " + each.text() + " " + each.remedy())
        .toList();
  }

  @Test
  void aMixedLabGetsEachPieceOfAdviceOnceWithTheSettingThatDiffers() throws IOException {
    core.load(Replayed.read("cases/first-two-hours.csv.gz"));
    assertThat(advice("mi-*"))
        .singleElement()
        .asString()
        .startsWith("below_expected 24 cards of mi-01, mi-02, mi-03")
        .doesNotContain("nvidia");
    assertThat(advice("ws-03"))
        .singleElement()
        .asString()
        .contains("can do Gen4 x16, but its slot allows only Gen3 x4");
    assertThat(advice("h100-03"))
        .anyMatch(line -> line.startsWith("iommu") && line.contains("iommu=pt"))
        .anyMatch(line -> line.contains("its IOMMU mode is translated instead of passthrough"));
    assertThat(advice("h100-08"))
        .anyMatch(
            line ->
                line.contains("its BIOS is 1.1 instead of 2.4")
                    && line.contains("payload size is 128 instead of 256"));
    assertThat(advice("h100-07"))
        .singleElement()
        .asString()
        .contains("7 cards where a typical like host has 8");
  }

  @Test
  void acceptedAdviceStaysAwayUntilItIsUndoneOrSaysSomethingElse() {
    List<SimulatedCard> cards = Lab.cards(1);
    Link.Builder link =
        cards
            .get(0)
            .facts
            .getLinkBuilder()
            .setCardGeneration(5)
            .setCardWidth(16)
            .setWidth(8)
            .setCapableWidth(8);
    core.rounds(3, cards);
    assertThat(core.openFindings()).isEmpty();
    assertThatThrownBy(() -> core.accept(Core.findingsOf("*").addAdvice(ADVICE_TOPIC_IOMMU)))
        .hasMessageContaining("nothing to accept");
    long id = core.accept("*").getAction().getId();
    core.rounds(1, cards);
    assertThat(advice()).isEmpty();
    core.undo(id);
    assertThat(advice()).hasSize(1);
    core.accept(Core.findingsOf("*").addAdvice(ADVICE_TOPIC_SLOT));
    link.setWidth(4).setCapableWidth(4);
    core.rounds(1, cards);
    assertThat(advice()).singleElement().asString().contains("Gen5 x4");
  }

  @Test
  void loadNeitherBringsAdviceNorTakesItAway() {
    List<SimulatedCard> cards = Lab.cards(1);
    cards.get(0).scale(series -> true, 0.75);
    cards.get(0).facts.getConditionsBuilder().setHostLoadRatio(0.8);
    core.rounds(4, cards);
    assertThat(advice()).isEmpty();
    cards.get(0).facts.getConditionsBuilder().setHostLoadRatio(0);
    core.rounds(1, cards);
    cards.get(0).facts.getConditionsBuilder().setHostLoadRatio(0.8);
    core.rounds(1, cards);
    assertThat(advice()).singleElement().asString().startsWith("below_expected");
  }

  @Test
  void copiesBothWaysThatGainNothingPointAtAcsAndStagedOnesAtASmallBar() {
    SimulatedMachine host = new SimulatedMachine("h0", 2, "Simulated", 5);
    host.cards.forEach(
        card -> {
          card.facts.getLinkBuilder().clearNvlinksActive().setAcs("on");
          card.facts
              .getCardBuilder()
              .setBarBytes(256 * Units.MIB)
              .setMemoryBytes(Units.GIB)
              .setNumaNode(0);
        });
    core.deliver(host.round(core.now, series -> 1));
    assertThat(advice()).singleElement().asString().startsWith("bar 2 cards");
    core.deliver(
        host.round(core.now.plusSeconds(60), series -> 1.4).stream()
            .map(
                run -> {
                  Run.Builder direct = run.toBuilder();
                  direct.getMeasurementsBuilderList().stream()
                      .filter(row -> row.getSeries().getMethod() != METHOD_PEER_COPY)
                      .forEach(row -> row.setBytesPerSecond(row.getBytesPerSecond() / 1.4));
                  Measurement pair =
                      direct
                          .getMeasurementsBuilder(direct.getMeasurementsCount() - 1)
                          .setPeerPath(PEER_PATH_DIRECT)
                          .build();
                  return direct
                      .addMeasurements(
                          pair.toBuilder()
                              .setSeries(
                                  pair.getSeries().toBuilder()
                                      .setDirection(DIRECTION_BIDIRECTIONAL)))
                      .build();
                })
            .toList());
    assertThat(advice()).singleElement().asString().startsWith("acs 2 cards").contains("setpci");
  }

  /** Each row is a figure that somebody published for a healthy card, with its source. */
  @Test
  void noPublishedFigureOfAHealthyCardGetsAFindingOrAdvice() throws IOException {
    Pattern row =
        Pattern.compile(
            "\"?(.*?)\"?,Gen(\\d)"
                + " x(\\d+),(host_\\w+|device_to_host),([\\d.]+),[\\d.]+,(measured\\w*|reference),.*");
    List<Run> runs = new ArrayList<>();
    List<String> lines = Files.readAllLines(Path.of("src/test/resources/published-rates.csv"));
    for (int minute = 0; minute < 8; minute++) {
      for (String line : lines) {
        Matcher cells = row.matcher(line);
        if (cells.matches()) {
          // A model of its own for each row, since they come from unlike machines.
          SimulatedCard card =
              new SimulatedCard(
                  "row" + lines.indexOf(line),
                  "0000:17:00.0",
                  cells.group(1) + " " + lines.indexOf(line),
                  Integer.parseInt(cells.group(2)),
                  Integer.parseInt(cells.group(3)));
          card.facts.getCardBuilder().setConfidential(cells.group(6).equals("measured_special"));
          Run.Builder run =
              card
                  .run(
                      core.now.plusSeconds(900L * minute),
                      series -> SeriesKeys.isPinned(series) ? 1 : 0)
                  .toBuilder();
          run.getMeasurementsBuilderList()
              .forEach(
                  figure -> figure.setBytesPerSecond(Double.parseDouble(cells.group(5)) * 1e9));
          run.getLinkBuilder()
              .getHopsBuilder(0)
              .setUpstreamEmulated(cells.group(6).equals("measured_guest"));
          runs.add(run.build());
        }
      }
    }
    core.load(runs);
    assertThat(runs).hasSizeGreaterThan(8 * 60);
    assertThat(core.openFindings()).isEmpty();
    assertThat(advice()).isEmpty();
  }
}
