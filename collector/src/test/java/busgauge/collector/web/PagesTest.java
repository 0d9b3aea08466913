package busgauge.collector.web;

import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.service.Severity;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.Card;
import busgauge.v1.HistoryRequest;
import busgauge.v1.HostStatus;
import busgauge.v1.RenameRequest;
import busgauge.v1.Run;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PagesTest extends WithCore {
  private Pages pages() {
    return Pages.of(core.services, () -> "c:1");
  }

  private static WebQuery query(String name, String value) {
    return new WebQuery(ImmutableListMultimap.of(name, value));
  }

  @Test
  void theFleetPageShowsASharedCauseOnceUntilASearchAsksForItsCards() {
    fleetWithABadDriver();
    assertThat(pages().fleet(query("q", "")))
        .contains("3 hosts", "4 hosts, 4 cards")
        .containsOnlyOnce("panel finding");
    assertThat(pages().fleet(query("q", "H2 drop")))
        .contains("1 host, 1 card", "Pinned downloads fell 14% from");
  }

  @Test
  void aRetiredCardIsFoundAndStillHasAReportInWhichNamesStayText() {
    core.rounds(3, List.of(Lab.card("<i>")));
    core.retire("<i>");
    assertThat(
            pages().ofCard(HistoryRequest.newBuilder().setTarget(Core.target("<i>", "")).build()))
        .contains("&lt;i&gt;", "retired", "3 measured")
        .doesNotContain("<i>");
    assertThat(pages().fleet(query("q", "6.8.0-51")))
        .contains("tag retired", "&lt;i&gt; 0000:17:00.0");
  }

  @Test
  void aHostWithNoGpuHasNoCardAndASmallRateKeepsItsDigits() {
    SimulatedCard slow = Lab.card("slow");
    slow.scale(series -> true, 0.0075);
    core.rounds(1, List.of(slow));
    core.deliver(
        List.of(
            Run.newBuilder()
                .setId("1")
                .setHost("bare")
                .setTimeUnixMillis(core.now.toEpochMilli())
                .setStatus(RUN_STATUS_UNSUPPORTED)
                .setCard(Card.newBuilder().setPci(Pcie.NO_CARD))
                .build()));
    assertThat(pages().fleet(query("q", ""))).contains("2 hosts, 1 card", "no GPU", ">0.4</a>");
  }

  @Test
  void aReportHasEveryRunAndKeepsAGlitchInBoundedPoints() {
    SimulatedCard card = Lab.card("h1");
    core.deliver(
        IntStream.range(0, 10_500)
            .mapToObj(
                i ->
                    card.run(
                        core.now.minusSeconds(60L * (10_500 - i)),
                        series -> !series.equals(SimulatedCard.PINNED_UP) ? 0 : i == 7 ? 0.1 : 1))
            .toList());
    String report =
        pages().ofCard(HistoryRequest.newBuilder().setTarget(Core.target("h1", "")).build());
    assertThat(report).contains("10500 measured", ": 5.36 GB/s");
    assertThat(Splitter.on("<circle").split(report)).hasSizeLessThan(900);
  }

  @ParameterizedTest
  @CsvSource({
    "kernel 6.8.0-51, 4",
    "rack r10, 1",
    "driver=575.51.03, 3",
    "575*, 3",
    "sim-0*, 1",
    "h*, 4",
    "RACK=r2, 1"
  })
  void aSearchTakesWhatPeopleType(String typed, int hosts) {
    List<SimulatedCard> cards = fleetWithABadDriver();
    cards.get(0).facts.getLabelsBuilder().putValues("rack", "r10");
    cards.get(1).facts.getLabelsBuilder().putValues("rack", "r2");
    cards.get(2).facts.getCardBuilder().setSerial("SIM-07");
    core.rounds(1, cards);
    assertThat(pages().fleet(query("q", typed))).contains("<h1>" + Units.count(hosts, "host"));
    assertThat(pages().fleet(query("q", ""))).containsSubsequence("<h4>rack r2", "<h4>rack r10");
  }

  @Test
  void aSearchFindsAnIncidentByItsIdAndSaysNothingOfFindingsWhereNothingMatches() {
    fleetWithABadDriver();
    assertThat(
            pages()
                .fleet(
                    query(
                        "q",
                        Iterables.getOnlyElement(core.ledger.snapshot().fleetFindings()).getId())))
        .contains("<h1>3 hosts");
    assertThat(pages().fleet(query("q", "nothing"))).doesNotContain("None is open");
    core.retire("h*");
    assertThat(pages().fleet(query("q", "")))
        .contains("Every host is retired")
        .doesNotContain("No agent has");
  }

  @Test
  void theReportOfAReturnedCardEndsWithItsRemovalAndTakesItsSerialNumber() {
    SimulatedCard card = Lab.card("h1");
    card.facts.getCardBuilder().setSerial("SN-1");
    core.rounds(10, List.of(card));
    card.scale(series -> true, 0.7);
    card.facts.getLinkBuilder().setCorrectableErrors(500);
    core.rounds(10, List.of(card));
    SimulatedCard spare = Lab.card("h1");
    spare.facts.getCardBuilder().setUuid("GPU-spare").setSerial("SN-2");
    core.rounds(20, List.of(spare));
    HistoryRequest.Builder request = HistoryRequest.newBuilder().setTarget(Core.target("sn-1", ""));
    assertThat(pages().ofCard(request.build()))
        .contains("20 measured", "the card was taken out")
        .doesNotContain("is back", "have stopped", "recovering");
    assertThat(pages().ofCard(request.setSinceUnixMillis(core.now.toEpochMilli()).build()))
        .doesNotContain("does not report");
    assertThat(pages().fleet(query("q", "SN-1"))).contains("tag removed");
  }

  @Test
  void aLinkOutlivesARenameAndAnOldFallShowsItsOnset() {
    List<SimulatedCard> cards = fleetWithABadDriver();
    core.now = core.now.plus(Duration.ofDays(40));
    core.rounds(3, cards);
    core.services
        .actions()
        .rename(Core.ADA, RenameRequest.newBuilder().setFrom("h1").setTo("gpu1").build());
    assertThat(pages().host(query("name", "h1"))).contains("gpu1").doesNotContain("limiting hop");
    assertThat(pages().card(query("host", "h1"))).contains("12 measured");
  }

  @Test
  void everyCardOnASlowUplinkShowsItsFinding() {
    SimulatedMachine host = new SimulatedMachine("h1", 8, "Simulated", 5);
    for (int day = 0; day < 7; day++) {
      if (day == 3) {
        host.plug(2, 0);
        host.plug(3, 0);
      }
      core.now = core.now.plus(Duration.ofDays(1));
      core.deliver(host.round(core.now, series -> 1));
    }
    assertThat(core.openFindings()).hasSize(1);
    HostStatus status = core.services.status().of(List.of()).getHosts(0);
    assertThat(status.getCardsList())
        .map(card -> Severity.state(status, card))
        .containsExactly("warning", "warning", "warning", "warning", "ok", "ok", "ok", "ok");
  }
}
