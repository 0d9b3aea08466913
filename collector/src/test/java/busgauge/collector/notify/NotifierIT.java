package busgauge.collector.notify;

import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.client.Secret;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Postgres;
import busgauge.collector.rig.Receiver;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.WithCore;
import busgauge.collector.server.CollectorMain;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.v1.ListFindingsRequest;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The tests take the steps that a collector's timer would. */
class NotifierIT extends WithCore {
  private Receiver chat;
  private Notifier notifier;

  private Notifier notifier(Core collector) {
    return new Notifier(
        collector.database,
        collector.ledger,
        new Webhook(new Secret(chat.url())),
        Duration.ofMinutes(2),
        core.clock,
        () -> "http://c");
  }

  private String url;

  @Override
  protected String emptyDatabase() throws Exception {
    url = Postgres.shared().newDatabase();
    return url;
  }

  @BeforeEach
  void listen() throws IOException {
    chat = new Receiver();
    notifier = notifier(core);
  }

  @AfterEach
  void stop() {
    chat.close();
  }

  /** Lets the wait pass, and returns the texts that were posted. */
  private List<String> told(Notifier... notifiers) {
    for (int step = 0; step < 3; step++) {
      Stream.concat(Stream.of(notifier), Stream.of(notifiers)).parallel().forEach(Notifier::step);
      core.now = core.now.plus(Duration.ofMinutes(2));
    }
    List<String> texts =
        chat.messages.stream().map(message -> message.get("text").asText()).toList();
    chat.messages.clear();
    return texts;
  }

  @Test
  void aBadDriverOnFortyHostsIsOneMessageFromOneOfTwoCollectorsAndItsEndAnother()
      throws IOException {
    List<SimulatedCard> cards = Lab.cards(44);
    core.rounds(6, cards);
    cards.subList(0, 30).forEach(Lab::installBadDriver);
    core.rounds(3, cards);
    notifier.step();
    assertThat(chat.messages).isEmpty();
    try (Core other = new Core(url)) {
      other.now = core.now.plus(Duration.ofMinutes(2));
      assertThat(told(notifier(other)))
          .singleElement()
          .asString()
          .startsWith("Pinned downloads fell 14% on 30 hosts (h1, h10,")
          .contains(
              "Cause: driver 575.51.03",
              "Next: Try another",
              "http://c/finding?id=",
              "http://c/runbook#busgaugesharedcause");
    }
    cards.subList(30, 40).forEach(Lab::installBadDriver);
    for (int run = 0; run < 3; run++) {
      core.now = core.now.plusSeconds(60);
      core.deliver(cards.stream().map(card -> card.run(core.now, series -> 1)).toList());
    }
    core.accept("h1");
    assertThat(told()).isEmpty();
    core.now = core.now.plus(Duration.ofHours(1));
    assertThat(told())
        .singleElement()
        .asString()
        .startsWith("Spreading: Pinned downloads fell 14% on 39 hosts");
    core.accept("h*");
    assertThat(told())
        .singleElement()
        .asString()
        .startsWith("Closed: Pinned downloads fell 14%")
        .contains("accepted");
    assertThat(
            core.services
                .records()
                .findings(ListFindingsRequest.newBuilder().setClosedToo(true).build())
                .getClosedList())
        .filteredOn(event -> event.getFinding().getHost().isEmpty())
        .extracting(event -> event.getFinding().getHosts())
        .containsExactly(40);
  }

  @Test
  void aMessageOutlastsARestartAndAReceiverThatIsDownAndNamesStayText() {
    List<SimulatedCard> cards = List.of(Lab.card("<!channel> @all [a](http://b)"));
    cards.get(0).facts.setStatus(RUN_STATUS_CORRUPT);
    core.rounds(1, cards);
    chat.down = true;
    assertThat(told()).isEmpty();
    assertThat(chat.refused.get()).isPositive();
    core.now = core.now.plus(Duration.ofDays(2));
    chat.down = false;
    notifier = notifier(core);
    assertThat(told())
        .singleElement()
        .asString()
        .contains("wrong bytes")
        .doesNotContain("<!channel>", "@all", "](", "http://b");
  }

  @Test
  void aChangeOfCauseIsTold() {
    List<SimulatedCard> cards = Lab.cards(2);
    core.rounds(6, cards);
    Lab.installBadDriver(cards.get(0));
    cards.get(0).facts.getMachineBuilder().setKernel("6.9");
    core.rounds(3, cards);
    assertThat(told())
        .singleElement()
        .asString()
        .contains("Cause: driver 575.51.03 or kernel 6.9.");
    cards.get(1).facts.getMachineBuilder().setKernel("6.9");
    core.rounds(5, cards);
    assertThat(told())
        .singleElement()
        .asString()
        .startsWith("New cause:")
        .contains("driver 575.51.03");
  }

  @Test
  void anOldFaultWaitsForARunThatShowsItAndAPausedHostUntilItResumes() {
    List<SimulatedCard> cards = fleetWithABadDriver();
    core.now = core.now.plus(Duration.ofDays(2));
    assertThat(told()).isEmpty();
    core.rounds(1, cards);
    assertThat(told())
        .singleElement()
        .asString()
        .startsWith("Pinned downloads fell 14% on 3 hosts");
    core.services
        .actions()
        .pause(Core.ADA, Core.hosts("h4").setUntilUnixMillis(Long.MAX_VALUE).build());
    cards.get(3).facts.getLinkBuilder().setWidth(8);
    core.rounds(3, cards);
    assertThat(told()).isEmpty();
    core.services.actions().resume(Core.ADA, Core.hosts("h4").build());
    assertThat(told())
        .singleElement()
        .asString()
        .startsWith("The PCIe link's ceiling fell 50% on h4");
  }

  @Test
  void aTestCanBeSentAndNoErrorShowsTheUrl() {
    Result.of(CollectorMain.program(), "notify-test", "--notify", chat.url()).expect(0);
    assertThat(chat.messages).hasSize(1);
    chat.down = true;
    assertThat(
            Result.of(CollectorMain.program(), "notify-test", "--notify", chat.url())
                .expect(1)
                .err())
        .contains("503")
        .doesNotContain("secret-part");
    assertThat(
            Result.of(CollectorMain.program(), "notify-test", "--notify", "x " + chat.url())
                .expect(2)
                .err())
        .doesNotContain("secret-part");
  }

  @Test
  void aPausedCanaryDoesNotSilenceTheHostsThatFollowIt() {
    List<SimulatedCard> cards = Lab.cards(3);
    core.rounds(6, cards);
    Lab.installBadDriver(cards.get(0));
    core.rounds(3, cards);
    assertThat(told()).hasSize(1);
    core.services
        .actions()
        .pause(Core.ADA, Core.hosts("h1").setUntilUnixMillis(Long.MAX_VALUE).build());
    Lab.installBadDriver(cards.get(1));
    core.rounds(3, cards);
    assertThat(told()).singleElement().asString().startsWith("Spreading:").contains("(h1, h2)");
    assertThat(told()).isEmpty();
  }

  @Test
  void aMessageThatTheChatRefusesBlocksNoOther() {
    chat.forbidden = "575.51";
    List<SimulatedCard> cards = fleetWithABadDriver();
    assertThat(told()).singleElement().asString().contains("refused", "http://c/finding?id=");
    cards.get(3).facts.setStatus(RUN_STATUS_CORRUPT);
    core.rounds(1, cards);
    assertThat(told()).singleElement().asString().contains("wrong bytes");
  }

  @Test
  void manyFindingsWithLongNamesFitInOneMessage() {
    List<SimulatedCard> cards =
        IntStream.range(0, 30).mapToObj(i -> Lab.card("&".repeat(120) + i)).toList();
    cards.forEach(card -> card.facts.setStatus(RUN_STATUS_CORRUPT).setDetail("<".repeat(400)));
    core.rounds(1, cards);
    assertThat(told())
        .singleElement()
        .asString()
        .hasSizeLessThanOrEqualTo(2000)
        .contains("wrong bytes", "finding?id=", "Also:");
  }

  @Test
  void aFailingWebhookShowsAndIsLeftAloneForAsLongAsItAsks() {
    fleetWithABadDriver();
    chat.down = true;
    chat.retryAfter = "1800";
    assertThat(told()).isEmpty();
    chat.down = false;
    assertThat(told()).isEmpty();
    assertThat(chat.refused).hasValue(1);
    assertThat(notifier.failing()).isTrue();
    core.now = core.now.plus(Duration.ofMinutes(30));
    assertThat(told()).hasSize(1);
    assertThat(notifier.failing()).isFalse();
  }

  @Test
  void aPostGoesThroughTheProxyUnlessItsHostIsExempt() throws IOException {
    String proxy = URI.create(chat.url()).getAuthority();
    new Webhook(new Secret("http://chat.invalid/hook"), Map.of("HTTP_PROXY", proxy)).test();
    assertThat(chat.messages).hasSize(1);
    ProxyVariables variables =
        new ProxyVariables(Map.of("https_proxy", proxy, "no_proxy", "x, .lab.invalid"));
    assertThat(variables.proxyFor(URI.create("https://chat.lab.invalid/"))).isEmpty();
    assertThat(variables.proxyFor(URI.create("https://otherlab.invalid/"))).isPresent();
  }
}
