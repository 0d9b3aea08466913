package busgauge.collector.web;

import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.model.Pcie;
import busgauge.v1.Card;
import busgauge.v1.HistoryRequest;
import busgauge.v1.Run;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableListMultimap;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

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
}
