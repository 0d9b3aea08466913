package busgauge.collector.judge;

import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.Outcome.OUTCOME_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.model.Partitions;
import busgauge.v1.Finding;
import busgauge.v1.Link;
import busgauge.v1.Run;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On simulated machines. */
class MachineRulesTest {
  private final Script script = new Script();
  private final SimulatedMachine host = machine("h0");

  private static SimulatedMachine machine(String name) {
    return new SimulatedMachine(name, 8, "Simulated", 5);
  }

  private void rounds(int count, SimulatedMachine... hosts) {
    for (int i = 0; i < count; i++) {
      script.now = script.now.plus(Duration.ofDays(1));
      Arrays.stream(hosts)
          .flatMap(each -> each.round(script.now, series -> 1).stream())
          .forEach(script::judge);
    }
  }

  private Finding finding() {
    return script.events.get(0).getFinding();
  }

  @Test
  void cardsThatComeToShareAnUplinkAreOneFindingUntilItIsMended() {
    rounds(3, host);
    host.plug(2, 0);
    host.plug(3, 0);
    rounds(1, host);
    assertThat(script.askedAgain).isTrue();
    rounds(2, host);
    assertThat(finding().getEvidence()).contains("4 cards", "behind the switch 0000:11:00.0");
    assertThat(script.news()).containsExactly("opened h0 drop shared_uplink");
    host.plug(2, 1);
    host.plug(3, 1);
    rounds(3, host);
    assertThat(script.news()).containsExactly("closed h0 drop shared_uplink");
  }

  @Test
  void aHostThatWasAlwaysWiredSoIsFoundOnlyBesideLikeHosts() {
    host.plug(2, 0);
    host.plug(3, 0);
    rounds(4, host);
    assertThat(script.news()).isEmpty();
    rounds(4, host, machine("h1"), machine("h2"));
    assertThat(script.news()).containsExactly("opened h0 outlier shared_uplink");
  }

  @Test
  void aCardsOwnFaultAndItsRepairAreNoSharedUplink() {
    rounds(4, host);
    host.cards.forEach(card -> card.scale(series -> true, 0.6));
    host.cards.get(0).facts.getLinkBuilder().setWidth(4);
    rounds(4, host);
    host.cards.forEach(card -> card.scale(series -> true, 1 / 0.6));
    host.cards.get(0).facts.getLinkBuilder().setWidth(16);
    rounds(14, host);
    assertThat(script.news())
        .isNotEmpty()
        .noneMatch(line -> line.matches(".*(shared_uplink|peer_link|host_memory)"));
  }

  @Test
  void aBusyHostProvesNothing() {
    rounds(3, host);
    host.plug(2, 0);
    host.cards.forEach(card -> card.facts.getConditionsBuilder().setHostLoadRatio(0.6));
    rounds(5, host);
    assertThat(script.news()).isEmpty();
    assertThat(script.askedAgain).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"3, 17, drop", "3, 0, drop", "0, 12, outlier", "0, 0, outlier"})
  void lostNvLinksAreOneFindingOfTheirCard(int healthyRounds, int left, String kind) {
    rounds(healthyRounds, host);
    host.cards.get(5).facts.getLinkBuilder().setNvlinksActive(left);
    rounds(5, host);
    assertThat(finding().getPci()).isEqualTo("0000:67:00.0");
    assertThat(script.news()).containsExactly("opened h0 " + kind + " peer_link");
  }

  @ParameterizedTest
  @CsvSource({"3, drop", "0, outlier"})
  void aStagedPairIsFoundByItsPastOrItsSiblings(int healthyRounds, String kind) {
    rounds(healthyRounds, host);
    host.stagedPairs.addAll(List.of(List.of(1, 2), List.of(2, 1)));
    rounds(4, host);
    assertThat(finding().getEvidence()).contains("0000:27:00.0 to 0000:37:00.0 are staged");
    assertThat(script.news()).containsExactly("opened h0 " + kind + " peer_link");
  }

  @Test
  void twelveLinksAndStagingBetweenSocketsCanBeByDesign() {
    for (int from = 0; from < 8; from++) {
      host.cards.get(from).facts.getLinkBuilder().setNvlinksActive(12);
      for (int to = 0; to < 8; to++) {
        if (from / 4 != to / 4) {
          host.stagedPairs.add(List.of(from, to));
        }
      }
    }
    rounds(6, host, machine("h1"), machine("h2"));
    assertThat(script.news()).isEmpty();
  }

  @Test
  void nvLinkErrorsCountOnlyFarAboveTheCardsOwn() {
    Link.Builder link = host.cards.get(0).facts.getLinkBuilder();
    for (int errors : new int[] {0, 400, 500, 300, 900, 400, 600, 700}) {
      link.setNvlinkErrors(link.getNvlinkErrors() + errors);
      rounds(1, host);
    }
    assertThat(script.news()).isEmpty();
    for (int i = 0; i < 3; i++) {
      link.setNvlinkErrors(link.getNvlinkErrors() + 90_000);
      rounds(1, host);
    }
    assertThat(script.news()).containsExactly("opened h0 drop peer_link");
  }

  private void guestRounds(int count, SimulatedCard... cards) {
    for (int i = 0; i < count; i++) {
      script.now = script.now.plus(Duration.ofHours(1));
      for (SimulatedCard card : cards) {
        Run.Builder run = card.run(script.now, series -> 1).toBuilder();
        run.getLinkBuilder().getHopsBuilder(0).clearUpstream();
        script.judge(run.build());
      }
    }
  }

  @Test
  void aGuestsNarrowLinkCountsOnlyAgainstItsPastOrLikeHosts() {
    SimulatedCard[] cards = Script.cards(4);
    cards[0].facts.getLinkBuilder().setWidth(8);
    guestRounds(8, cards[0]);
    assertThat(script.news()).isEmpty();
    guestRounds(5, cards);
    assertThat(script.news()).containsExactly("opened h0 link_degraded link_width");
    Arrays.stream(cards).forEach(card -> card.facts.getLinkBuilder().setWidth(8));
    guestRounds(3, cards[1]);
    assertThat(script.news()).containsExactly("opened h1 link_degraded link_width");
  }

  @Test
  void aCardOffTheBusHasVanishedAndOneInMigModeIsLeftAlone() {
    SimulatedCard[] cards = Script.cards(2);
    script.rounds(4, cards);
    cards[0].facts.setStatus(RUN_STATUS_FAILED).getLinkBuilder().setFallenOff(true);
    cards[1].facts.setStatus(RUN_STATUS_BUSY).getCardBuilder().setPartition(Partitions.MIG);
    for (int day = 0; day < 9; day++) {
      script.now = script.now.plus(Duration.ofDays(1));
      script.rounds(1, cards);
    }
    assertThat(script.news()).containsExactly("opened h0 vanished unknown");
  }

  @Test
  void theCorrectedChipsetIsNoChange() {
    SimulatedCard card = Script.card("h0");
    card.facts.getMachineBuilder().setChipset("8086:352c");
    script.rounds(4, card);
    card.facts.getMachineBuilder().setChipset("8086:352a").setRootPort("8086:352c");
    card.facts.getCardBuilder().setPciId("10de:2330").setKernelDriver("nvidia 570.86.15 open gsp");
    script.rounds(2, card);
    assertThat(script.state(card).getHistory().getPeriodsList()).hasSize(1);
  }

  @Test
  void whereAllCardsSlowEachOtherAndNoUplinkIsFullTheHostsMemoryIsBlamed() {
    rounds(4, host);
    for (int day = 0; day < 4; day++) {
      script.now = script.now.plus(Duration.ofDays(1));
      for (Run run : host.round(script.now, series -> 1)) {
        Run.Builder slow = run.toBuilder();
        slow.getMeasurementsBuilderList().stream()
            .filter(row -> row.getSeries().getMethod() == METHOD_ALL_CARDS)
            .forEach(row -> row.setBytesPerSecond(row.getBytesPerSecond() / 2));
        script.judge(slow.build());
      }
    }
    assertThat(script.news()).containsExactly("opened h0 drop host_memory");
  }

  @Test
  void wrongBytesBetweenCardsStayOpenThroughRunsThatCopyNothingBetweenThem() {
    host.cards.forEach(card -> card.facts.getMachineBuilder().setIommu("translated"));
    rounds(1, host);
    script.now = script.now.plus(Duration.ofDays(1));
    Run.Builder run =
        host.round(script.now, series -> 1).get(0).toBuilder().setStatus(RUN_STATUS_CORRUPT);
    run.getMeasurementsBuilder(run.getMeasurementsCount() - 1)
        .setOutcome(OUTCOME_CORRUPT)
        .clearBytesPerSecond();
    script.judge(run.build());
    assertThat(finding().getNextCheck()).contains("iommu=pt").doesNotContain("riser");
    script.rounds(30, host.cards.toArray(SimulatedCard[]::new));
    assertThat(script.news()).containsExactly("opened h0 corrupt iommu");
    rounds(3, host);
    assertThat(script.news()).containsExactly("closed h0 corrupt iommu");
  }

  @Test
  void aPairThatIsSlowerThanTheSamePairOnLikeHostsIsAnOutlierWithItsVendorsRemedy() {
    List<SimulatedMachine> hosts =
        Stream.of("h0", "h1", "h2")
            .map(name -> new SimulatedMachine(name, 2, "AMD Instinct", 5))
            .toList();
    for (int day = 0; day < 5; day++) {
      script.now = script.now.plus(Duration.ofDays(1));
      hosts.forEach(
          each ->
              each.round(
                      script.now,
                      series ->
                          each == hosts.get(0) && series.getMethod() == METHOD_PEER_COPY ? 0.6 : 1)
                  .forEach(script::judge));
    }
    assertThat(finding().getEvidence()).contains("on like hosts");
    assertThat(finding().getNextCheck()).contains("amd-smi").doesNotContain("nvidia");
    assertThat(script.news()).containsExactly("opened h0 outlier peer_link");
  }

  @Test
  void aNarrowUplinkIsNotBlamedOnTheCardsSlot() {
    SimulatedCard card = host.cards.get(0);
    for (int i = 0; i < 3; i++) {
      script.now = script.now.plus(Duration.ofHours(1));
      Run.Builder run = card.run(script.now, series -> 0.25).toBuilder();
      run.getLinkBuilder().setWidth(4).getHopsBuilder(0).setWidth(4).setLimiting(true);
      run.getLinkBuilder().getHopsBuilder(1).setLimiting(false);
      script.judge(run.build());
    }
    assertThat(finding().getNextCheck())
        .contains("the switch 0000:11:00.0")
        .doesNotContain("Reseat");
  }
}
