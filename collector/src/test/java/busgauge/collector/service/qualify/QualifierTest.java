package busgauge.collector.service.qualify;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.v1.HostVerdict;
import busgauge.v1.QualifyRequest;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * On a simulated delivery, whose healthy cards differ by up to 6% and whose hosts sit on plateaus
 * 4% apart.
 */
class QualifierTest extends WithCore {
  private final Random random = new Random(1);

  private SimulatedMachine machine(String name, int cards, int generation) {
    SimulatedMachine host = new SimulatedMachine(name, cards, "Simulated", generation);
    double plateau = random.nextBoolean() ? 1 : 0.96;
    host.cards.forEach(
        card -> card.scale(series -> true, plateau * (1.04 - 0.06 * random.nextDouble())));
    return host;
  }

  private void deliver() {
    Map<String, SimulatedMachine> hosts = new TreeMap<>();
    Stream.of(
            "good1",
            "good2",
            "good3",
            "new-x8",
            "new-slow",
            "new-uplink",
            "new-bios",
            "new-gen4",
            "new-numa")
        .forEach(name -> hosts.put(name, machine(name, 8, 5)));
    hosts.put("new-seven", machine("new-seven", 7, 5));
    hosts.get("new-x8").cards.get(2).facts.getLinkBuilder().setWidth(8);
    hosts.get("new-slow").cards.get(5).scale(series -> true, 36.0 / 55);
    hosts.get("new-uplink").plug(2, 0);
    hosts.get("new-uplink").plug(3, 0);
    hosts
        .get("new-bios")
        .cards
        .forEach(
            card -> {
              card.scale(series -> true, 0.84);
              card.facts.getMachineBuilder().setBios("1.1");
            });
    hosts
        .get("new-gen4")
        .cards
        .get(0)
        .facts
        .getLinkBuilder()
        .setGeneration(4)
        .setCapableGeneration(4);
    hosts.get("new-numa").cards.forEach(card -> card.facts.getCardBuilder().setNumaNode(0));
    hosts.values().forEach(host -> core.deliver(host.round(core.now, series -> 1)));
  }

  private Map<String, String> reasons(QualifyRequest.Builder request) {
    return new Qualifier(core.ledger.snapshot(), Thresholds.DEFAULT)
        .qualify(request.build()).getHostsList().stream()
            .filter(host -> host.getReasonsCount() > 0)
            .collect(toMap(HostVerdict::getHost, host -> String.join(" ", host.getReasonsList())));
  }

  static Stream<QualifyRequest.Builder> standards() {
    return Stream.of(
        QualifyRequest.newBuilder().addHosts("*"),
        QualifyRequest.newBuilder().addHosts("new-*"),
        QualifyRequest.newBuilder().addHosts("*").setLike("good1"),
        QualifyRequest.newBuilder()
            .addHosts("*")
            .setCards(8)
            .setLinkGeneration(5)
            .setLinkWidth(16)
            .setMinBytesPerSecond(40e9));
  }

  @ParameterizedTest
  @MethodSource("standards")
  void findsSevenPlantedDefectsFromOneRunAndNothingElse(QualifyRequest.Builder request) {
    deliver();
    Map<String, String> reasons = reasons(request);
    Map<String, String> expected =
        Map.of(
            "new-x8",
            "0000:37:00.0 has a Gen5 x8 link, though",
            "new-slow",
            "0000:67:00.0 reaches 3",
            "new-uplink",
            "4 cards (0000:17:00.0",
            "new-bios",
            "its BIOS is 1.1 instead of 2.4",
            "new-seven",
            "It has 7 cards",
            "new-gen4",
            "Gen4 x16 link, which is all that its slot can do",
            "new-numa",
            "on one NUMA node");
    assertThat(reasons.keySet()).isEqualTo(expected.keySet());
    expected.forEach((host, reason) -> assertThat(reasons.get(host)).contains(reason));
  }

  @Test
  void aHostOnItsOwnFailsForFaultsButNotForItsLayout() {
    deliver();
    assertThat(
            Stream.of("good1", "new-x8", "new-slow", "new-uplink", "new-gen4", "new-numa")
                .filter(host -> reasons(QualifyRequest.newBuilder().addHosts(host)).isEmpty()))
        .containsExactly("good1", "new-uplink", "new-gen4", "new-numa");
  }

  @Test
  void aCardThatWasNeverMeasuredNeverPasses() {
    SimulatedCard card = Lab.card("h1");
    card.facts.setStatus(RUN_STATUS_BUSY);
    core.rounds(1, List.of(card));
    assertThat(reasons(QualifyRequest.newBuilder().addHosts("h1")).get("h1"))
        .contains("has no figures");
  }
}
