package busgauge.collector.service;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_EXPIRE;
import static busgauge.v1.Cause.CAUSE_DRIVER;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.collector.ingest.Importer;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.collector.web.Pages;
import busgauge.format.ActionText;
import busgauge.format.FindingText;
import busgauge.v1.AcceptFindingsRequest;
import busgauge.v1.Action;
import busgauge.v1.ActionResult;
import busgauge.v1.Finding;
import busgauge.v1.FleetStatus;
import busgauge.v1.Heartbeat;
import busgauge.v1.History;
import busgauge.v1.HistoryRequest;
import busgauge.v1.RenameRequest;
import busgauge.v1.Run;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * On SQLite. {@link DecisionsOnPostgresIT} repeats it all on PostgreSQL. After each test, a rejudge
 * must change nothing.
 */
class DecisionsTest extends WithCore {
  private static final String PCI = "0000:17:00.0";

  @AfterEach
  void aRejudgeKeepsEveryDecision() {
    FleetStatus before = status();
    assertThat(core.rejudge().events()).isEmpty();
    assertThat(states(status())).isEqualTo(states(before));
  }

  private FleetStatus status(String... hosts) {
    return core.services.status().of(List.of(hosts));
  }

  private static List<String> states(FleetStatus fleet) {
    return fleet.getHostsList().stream()
        .map(host -> host.getHost() + " " + Severity.state(host))
        .sorted()
        .toList();
  }

  private List<String> open() {
    return core.openFindings().stream()
        .map(finding -> (finding.getHost() + " " + FindingText.brief(finding)).strip())
        .toList();
  }

  private History history(String name) {
    return core.services
        .history()
        .of(
            core.ledger.snapshot(),
            HistoryRequest.newBuilder().setTarget(Core.target(name, "")).build());
  }

  private long rename(String from, String to) {
    return core.services
        .actions()
        .rename(Core.ADA, RenameRequest.newBuilder().setFrom(from).setTo(to).build())
        .getAction()
        .getId();
  }

  private static void halve(SimulatedCard card) {
    card.scale(series -> true, 0.5);
  }

  @Test
  void oneAcceptCoversManyHostsAndOneUndoBringsTheSameFindingsBack() {
    List<SimulatedCard> cards = fleetWithABadDriver();
    halve(cards.get(3));
    core.rounds(3, cards);
    List<String> ids =
        core.openFindings().stream()
            .filter(finding -> !finding.getHost().isEmpty())
            .map(Finding::getId)
            .toList();
    assertThat(
            core.accept(Core.findingsOf("h*").setCulprit("575.51.03").setDryRun(true))
                .getWouldCloseList())
        .hasSize(3);
    assertThat(core.log()).isEmpty();

    ActionResult accepted = core.accept(Core.findingsOf("h*").addCauses(CAUSE_DRIVER));
    core.rounds(10, cards);
    assertThat(open()).containsExactly("h4 drop (unknown)");
    assertThat(status("h2").getHosts(0).getCards(0).getAcceptedList())
        .map(ActionText::accepted)
        .containsExactly("drop (driver 575.51.03) accepted by ada (action 1): known");

    assertThat(core.undo(accepted.getAction().getId()).getHostsList())
        .containsExactly("h1", "h2", "h3");
    core.rounds(5, cards);
    assertThat(core.openFindings()).hasSize(5).map(Finding::getId).containsAll(ids);
    assertThatThrownBy(() -> core.undo(1)).hasMessageContaining("action 2 has reversed it already");
  }

  @Test
  void anAcceptanceRunsOutOnlyForCardsThatAreStillSlow() {
    List<SimulatedCard> cards = fleetWithABadDriver();
    AcceptFindingsRequest.Builder request = Core.findingsOf("h1", "h2");
    request.getWhereBuilder().setUntilUnixMillis(core.now.plus(Duration.ofHours(1)).toEpochMilli());
    core.accept(request);
    cards.get(0).scale(series -> series.getDirection() == DIRECTION_DEVICE_TO_HOST, 1 / 0.86);
    core.rounds(3, cards);
    core.services.undoing().expire();
    assertThat(states(status())).containsExactly("h1 ok", "h2 accepted", "h3 warning", "h4 ok");
    core.rounds(1, cards);
    core.services.undoing().expire();
    assertThat(states(status())).containsExactly("h1 ok", "h2 warning", "h3 warning", "h4 ok");
    assertThat(core.log())
        .extracting(Action::getKind)
        .containsExactly(ACTION_KIND_ACCEPT, ACTION_KIND_EXPIRE);
  }

  @Test
  void anAcceptanceThatRunsOutUnderALaterOneShowsItsOwnFallAgain() {
    List<SimulatedCard> cards = Lab.cards(1);
    core.rounds(8, cards);
    Lab.installBadDriver(cards.get(0));
    core.rounds(6, cards);
    String id = core.openFindings().get(0).getId();
    AcceptFindingsRequest.Builder forADay = Core.findingsOf("h1");
    forADay.getWhereBuilder().setUntilUnixMillis(core.now.plus(Duration.ofDays(1)).toEpochMilli());
    core.accept(forADay);
    halve(cards.get(0));
    core.rounds(6, cards);
    core.accept("h1");
    core.rounds(96, cards);
    core.services.undoing().expire();

    assertThat(core.openFindings())
        .map(finding -> finding.getId() + " " + FindingText.headline(finding))
        .containsExactly(id + " Pinned downloads fell 14%");
  }

  @Test
  void pausesCanBeUndoneInAnyOrder() {
    core.rounds(1, Lab.cards(1));
    for (int hours : List.of(9, 1)) {
      core.services
          .actions()
          .pause(
              Core.ADA,
              Core.hosts("h1")
                  .setUntilUnixMillis(core.now.plus(Duration.ofHours(hours)).toEpochMilli())
                  .build());
    }
    core.undo(1);
    assertThat(states(status())).containsExactly("h1 paused");
    core.undo(2);
    assertThat(states(status())).containsExactly("h1 ok");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void undoingABulkDecisionGivesTheFleetWideFindingItsIdAgain(boolean accept) {
    List<SimulatedCard> cards = fleetWithABadDriver();
    List<String> ids = core.openFindings().stream().map(Finding::getId).toList();
    core.now = core.now.plusSeconds(60);
    long id = (accept ? core.accept("h*") : core.retire("h1", "h2", "h3")).getAction().getId();
    core.rounds(2, cards.subList(3, 4));
    assertThat(open()).isEmpty();
    core.undo(id);
    assertThat(core.openFindings()).map(Finding::getId).isEqualTo(ids);
  }

  @Test
  void aRenameOntoAMachineWithOtherCardsIsRefused() {
    core.rounds(4, List.of(Lab.card("old01")));
    core.rounds(4, List.of(Lab.card("gpu02")));
    assertThatThrownBy(() -> rename("old01", "gpu02")).hasMessageContaining("hold different cards");
  }

  @Test
  void aRenameDoesNotJudgeARunThatIsDatedInTheFuture() {
    List<SimulatedCard> cards = Lab.cards(1);
    core.rounds(8, cards);
    cards.get(0).facts.setHost("new");
    core.rounds(1, cards);
    new Importer(core.ledger)
        .store(
            Core.ADA, List.of(cards.get(0).run(core.now.plus(Duration.ofDays(400)), series -> 1)));
    rename("h1", "new");
    halve(cards.get(0));
    core.rounds(3, cards);
    assertThat(open()).containsExactly("new drop (unknown)");
  }

  @Test
  void corruptionIsAcceptedOnlyByName() {
    List<SimulatedCard> cards = fleetWithABadDriver();
    cards.get(0).facts.setStatus(RUN_STATUS_CORRUPT);
    core.rounds(1, cards);
    core.accept("h1");
    assertThat(open())
        .contains("h1 corrupt (unknown)")
        .doesNotContain("h1 drop (driver 575.51.03)");
    core.accept(Core.findingsOf("h1").addKinds(FINDING_KIND_CORRUPT));
    assertThat(states(status("h1"))).containsExactly("h1 accepted");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ofTwoFaultsOneCanBeAcceptedAndTheOtherKeepsItsSize(boolean first) {
    List<SimulatedCard> cards = Lab.cards(1);
    core.rounds(8, cards);
    Lab.installBadDriver(cards.get(0));
    core.rounds(6, cards);
    cards.get(0).scale(series -> series.getDirection() == DIRECTION_DEVICE_TO_HOST, 0.7);
    core.rounds(4, cards);
    core.accept(Core.findingsOf("h1").addCauses(first ? CAUSE_DRIVER : CAUSE_UNKNOWN));
    core.rounds(30, cards);
    assertThat(core.openFindings())
        .map(FindingText::headline)
        .containsExactly(first ? "Pinned downloads fell 30%" : "Pinned downloads fell 14%");
    core.undo(1);
    core.rounds(3, cards);
    assertThat(core.openFindings())
        .map(FindingText::headline)
        .containsExactlyInAnyOrder("Pinned downloads fell 30%", "Pinned downloads fell 14%");
  }

  @Test
  void anAcceptedLinkAndSharedUplinkComeBackOnUndo() {
    SimulatedMachine host = new SimulatedMachine("h1", 4, "Simulated", 5);
    Runnable rounds =
        () -> {
          for (int i = 0; i < 4; i++) {
            core.now = core.now.plus(Duration.ofHours(1));
            core.deliver(host.round(core.now, series -> 1));
          }
        };
    rounds.run();
    host.plug(2, 0);
    host.cards.get(3).facts.getLinkBuilder().setWidth(8).setNvlinksActive(17);
    rounds.run();
    List<String> before = open();
    assertThat(before)
        .containsExactlyInAnyOrder(
            "h1 drop (shared_uplink)", "h1 link_degraded (link_width)", "h1 drop (peer_link)");
    core.accept("h1");
    rounds.run();
    assertThat(open()).isEmpty();
    core.undo(1);
    assertThat(open()).containsExactlyInAnyOrderElementsOf(before);
    rounds.run();
    assertThat(open()).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void aRetiredCardHasItsBaselineWhenItReportsAgainOrTheRetireIsUndone() {
    List<SimulatedCard> cards = fleetWithABadDriver();
    List<Finding> before = core.openFindings().subList(1, 4);
    long id = core.retire("h2", "h3", "h4").getAction().getId();
    assertThat(states(status())).containsExactly("h1 warning");
    cards.get(3).scale(series -> true, 0.85);
    core.rounds(3, cards.subList(3, 4));
    core.undo(id);
    assertThat(core.openFindings()).containsAll(before);
    assertThat(open()).contains("h4 drop (unknown)");
  }

  @Test
  void labelsChooseHostsAndAPauseKeepsThemFromAlerting() {
    List<SimulatedCard> cards = Lab.cards(3);
    cards.forEach(
        card ->
            card.facts
                .getLabelsBuilder()
                .putValues("rack", card.equals(cards.get(2)) ? "r4" : "r3"));
    core.rounds(6, cards);
    // A run that does not know the labels changes none.
    cards.forEach(
        card -> {
          card.facts.clearLabels();
          halve(card);
        });
    core.rounds(3, cards);
    long id =
        core.services
            .actions()
            .pause(
                Core.ADA,
                Core.hosts("rack=r*")
                    .setUntilUnixMillis(core.now.plusSeconds(60).toEpochMilli())
                    .build())
            .getAction()
            .getId();
    core.services.actions().resume(Core.ADA, Core.hosts("Rack=r4").build());
    assertThat(states(status())).containsExactly("h1 paused", "h2 paused", "h3 warning");
    assertThat(core.openFindings())
        .filteredOn(finding -> core.ledger.snapshot().alerts(finding, core.now.toEpochMilli()))
        .extracting(Finding::getHost)
        .containsExactly("h3");
    assertThat(core.ledger.snapshot().absence("h1", core.now.plusSeconds(60).toEpochMilli()))
        .isEmpty();
    core.undo(id);
    assertThat(states(status("rack=r3"))).containsExactly("h1 warning", "h2 warning");
    assertThatThrownBy(() -> status("rack=r9")).hasMessageContaining("has that label");
    core.services
        .actions()
        .pause(Core.ADA, Core.hosts("h1").setUntilUnixMillis(Long.MAX_VALUE).build());
  }

  @Test
  void aMachineThatWasShutDownIsOffForAsLongAsItSaid() {
    core.rounds(2, Lab.cards(1));
    core.ledger.call(
        transaction ->
            transaction
                .judge()
                .contact(
                    "h1",
                    Heartbeat.newBuilder().setEverySeconds(900).setOffForSeconds(7200).build(),
                    transaction.nowMillis()));
    for (String expected : List.of("h1 off", "h1 warning")) {
      core.now = core.now.plus(Duration.ofMinutes(70));
      core.ledger.call(transaction -> transaction.judge().tick(transaction.nowMillis(), 0));
      assertThat(states(status())).containsExactly(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aRenameCarriesHistoryDecisionsAndFindings(int runsUnderTheNewName) {
    List<SimulatedCard> cards = fleetWithABadDriver();
    core.accept("h1");
    cards.get(0).facts.setHost("new");
    core.rounds(runsUnderTheNewName, cards);
    long id = rename("h1", "new");
    core.rounds(4 - runsUnderTheNewName, cards);
    assertThat(states(status()))
        .containsExactly("h2 warning", "h3 warning", "h4 ok", "new accepted");
    assertThat(history("new").getEntriesList())
        .hasSize(13)
        .allMatch(entry -> entry.getTypical().getHost().equals("new"));
    assertThat(history("new").getEventsList())
        .extracting(event -> event.getFinding().getHost())
        .containsExactly("new", "new");
    assertThatThrownBy(() -> rename("h2", "h3")).hasMessageContaining("two machines");
    assertThat(core.rejudge().events()).isEmpty();
    core.undo(id);
    core.undo(1);
    assertThat(states(status())).contains("h1 warning");
    assertThatThrownBy(() -> history("new")).hasMessageContaining("no host or card");
  }

  @Test
  void historyAndReportsFollowAUuidAcrossSlotsAndAfterItHasLeft() {
    List<SimulatedCard> cards = Lab.cards(2);
    cards.get(0).facts.getCardBuilder().setUuid("GPU-bad");
    cards.get(0).facts.getLinkBuilder().setCorrectableErrors(5);
    core.rounds(3, cards);
    cards.get(0).facts.getCardBuilder().setUuid("GPU-new");
    cards.get(0).facts.getLinkBuilder().setCorrectableErrors(0);
    cards.get(1).facts.getCardBuilder().setUuid("GPU-bad");
    core.rounds(2, cards);
    cards.get(1).facts.getCardBuilder().setUuid("GPU-other");
    core.rounds(4, cards);
    assertThat(history("gpu-BAD").getEntriesList())
        .map(entry -> entry.getTypical().getHost())
        .containsExactly("h1", "h1", "h1", "h2", "h2");
    assertThat(history("GPU-bad").getChangesList())
        .map(FindingText::change)
        .containsExactly("slot h1 " + PCI + " -> h2 " + PCI);
    Pages pages = Pages.of(core.services, () -> "");
    assertThat(
            pages.ofCard(HistoryRequest.newBuilder().setTarget(Core.target("GPU-bad", "")).build()))
        .contains("5 measured", "15 correctable", "removed")
        .doesNotContain("GPU-other");
    assertThat(pages.ofCard(HistoryRequest.newBuilder().setTarget(Core.target("h1", PCI)).build()))
        .contains("6 measured", ": 0 correctable");
  }

  @Test
  void aGuestsCardKeepsItsBaselineThroughAHundredAddresses() {
    for (int boot = 0; boot < 100; boot++) {
      SimulatedCard card =
          new SimulatedCard("guest", String.format("%04x:00:00.0", boot + 1), "Simulated", 5, 16);
      card.facts.addHostCards(card.facts.getCard().getPci()).getCardBuilder().setUuid("GPU-one");
      core.now = core.now.plus(Duration.ofHours(1));
      double share = boot < 97 ? 1 : 0.6;
      Run.Builder run = card.run(core.now, series -> share).toBuilder();
      run.getLinkBuilder().getHopsBuilder(0).clearUpstream();
      assertThat(new Importer(core.ledger).store(Core.ADA, List.of(run.build())).getStored())
          .isOne();
    }
    assertThat(open()).containsExactly("guest drop (unknown)");
    core.retire("guest", "0063:00:00.0");
    assertThat(core.ledger.snapshot().host("guest").slots())
        .hasSizeLessThan(66)
        .doesNotContainKey("0063:00:00.0");
  }
}
