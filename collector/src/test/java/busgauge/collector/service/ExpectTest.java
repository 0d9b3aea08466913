package busgauge.collector.service;

import static busgauge.v1.Cause.CAUSE_EXPECTATION;
import static busgauge.v1.Health.HEALTH_PENDING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.v1.ExpectRequest;
import busgauge.v1.RenameRequest;
import busgauge.v1.Requirements;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExpectTest extends WithCore {
  private static List<SimulatedCard> host(String name, int cards) {
    List<SimulatedCard> all = new SimulatedMachine(name, cards, "Simulated", 5).cards;
    all.forEach(card -> card.facts.getLabelsBuilder().putValues("class", "h100"));
    return all;
  }

  @CanIgnoreReturnValue
  private long expect(String hosts, Requirements.Builder required, String like) {
    return core.services
        .standards()
        .expect(
            Core.ADA,
            ExpectRequest.newBuilder().addHosts(hosts).setRequired(required).setLike(like).build())
        .getAction()
        .getId();
  }

  private List<String> missed() {
    return core.openFindings().stream()
        .filter(finding -> finding.getCause() == CAUSE_EXPECTATION)
        .map(finding -> finding.getHost() + ": " + finding.getEvidence())
        .toList();
  }

  @Test
  void hostsThatMissAStandardHaveOneFindingEachWhetherPresentOrLaterUntilItIsUndone() {
    List<SimulatedCard> slot = host("gen4", 4);
    slot.forEach(card -> card.facts.getLinkBuilder().setGeneration(4).setCapableGeneration(4));
    core.rounds(
        3,
        Stream.of(host("good", 4), host("three", 3), slot, Lab.cards(1))
            .flatMap(List::stream)
            .toList());
    long id =
        expect(
            "class=h100",
            Requirements.newBuilder()
                .setCards(4)
                .setLinkGeneration(5)
                .setLinkWidth(16)
                .setMinBytesPerSecond(50e9),
            "");
    assertThat(missed())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("gen4").contains("instead of Gen5 x16", "1 more"),
            line -> assertThat(line).startsWith("three").contains("has 3 cards instead of 4"));
    List<SimulatedCard> late = host("late", 4);
    late.get(2).scale(series -> true, 0.9);
    core.rounds(2, late);
    assertThat(missed()).hasSize(2);
    core.rounds(2, late);
    assertThat(missed())
        .hasSize(3)
        .anyMatch(line -> line.matches("late.*0000:37:00.0 reaches 48.*below the required 50.00."));
    assertThat(core.rejudge().events()).isEmpty();
    core.undo(id);
    assertThat(missed()).isEmpty();
  }

  @Test
  void aLowerPlateauIsNoMissButAFallIsAndItsRepairEndsIt() {
    List<SimulatedCard> cards = host("h0", 1);
    core.rounds(10, cards);
    expect("h0", Requirements.newBuilder().setMinBytesPerSecond(52e9), "");
    cards.get(0).scale(series -> true, 0.95);
    core.rounds(10, cards);
    assertThat(missed()).isEmpty();
    cards.get(0).scale(series -> true, 0.8);
    core.rounds(10, cards);
    assertThat(missed()).hasSize(1);
    cards.get(0).scale(series -> true, 1 / 0.76);
    core.rounds(14, cards);
    assertThat(core.openFindings()).isEmpty();
  }

  @Test
  void theLatestStandardCountsAndAGoodHostCanStandForOne() {
    core.rounds(3, Stream.of(host("good", 4), host("three", 3)).flatMap(List::stream).toList());
    expect("*", Requirements.newBuilder(), "good");
    assertThat(missed()).singleElement().asString().startsWith("three");
    long exception = expect("three", Requirements.newBuilder().setCards(3), "");
    assertThat(missed()).isEmpty();
    core.undo(exception);
    core.services
        .actions()
        .rename(Core.ADA, RenameRequest.newBuilder().setFrom("three").setTo("trio").build());
    assertThat(missed()).singleElement().asString().startsWith("trio");
    assertThatThrownBy(() -> expect("*", Requirements.newBuilder(), ""))
        .hasMessageContaining("say what to expect");
  }

  @Test
  void acceptingAMissDoesNotHideAFurtherOne() {
    List<SimulatedCard> cards = host("h0", 3);
    core.rounds(3, cards);
    expect("h0", Requirements.newBuilder().setCards(4).setLinkGeneration(5).setLinkWidth(16), "");
    core.accept("h0");
    core.rounds(2, cards);
    assertThat(missed()).isEmpty();
    cards.get(1).facts.getLinkBuilder().setGeneration(4).setCapableGeneration(4);
    core.rounds(3, cards);
    assertThat(missed()).singleElement().asString().contains("Gen4 x16");
  }

  @Test
  void aNewHostThatSeemsToMissItsStandardIsPendingUntilThatIsConfirmedOrTheStandardIsLifted() {
    core.rounds(3, host("old", 2));
    long id =
        expect(
            "class=h100",
            Requirements.newBuilder()
                .setCards(2)
                .setLinkGeneration(5)
                .setLinkWidth(16)
                .setMinBytesPerSecond(50e9),
            "");
    List<SimulatedCard> slow = host("slow", 2);
    slow.get(1).scale(series -> true, 0.9);
    List<SimulatedCard> gen4 = host("gen4", 2);
    gen4.get(0).facts.getLinkBuilder().setGeneration(4).setCapableGeneration(4);
    gen4.get(0).scale(series -> true, 0.5);
    core.rounds(
        1, Stream.of(slow, gen4, host("one", 1), host("good", 2)).flatMap(List::stream).toList());
    assertThat(missed()).isEmpty();
    assertThat(pending())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("gen4").contains("instead of Gen5 x16"),
            line -> assertThat(line).startsWith("one").contains("has 1 card instead of 2"),
            line -> assertThat(line).startsWith("slow").contains("below the required 50.00"));
    core.undo(id);
    assertThat(pending()).isEmpty();
  }

  private List<String> pending() {
    FleetSnapshot fleet = core.services.status().snapshot();
    return fleet.hosts().stream()
        .flatMap(host -> host.cards().stream())
        .flatMap(
            card ->
                Stream.of(core.services.status().status(fleet, card))
                    .filter(status -> status.getHealth() == HEALTH_PENDING)
                    .map(status -> card.getHost() + ": " + status.getPendingReason()))
        .toList();
  }
}
