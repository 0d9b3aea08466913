package busgauge.collector.service;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_IMPORT;
import static busgauge.v1.Role.ROLE_JOIN;
import static busgauge.v1.Role.ROLE_OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import busgauge.client.Secret;
import busgauge.collector.ingest.Importer;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.FindingText;
import busgauge.v1.Action;
import busgauge.v1.AdmitRequest;
import busgauge.v1.FindingList;
import busgauge.v1.GrantRequest;
import busgauge.v1.ListFindingsRequest;
import busgauge.v1.RevokeRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServicesTest extends WithCore {
  private static void assertRefused(ServiceException.Kind kind, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            ServiceException.class, refusal -> assertThat(refusal.kind()).isEqualTo(kind));
  }

  private FindingList findings(long closedSinceMillis, String... hosts) {
    return core.services
        .records()
        .findings(
            ListFindingsRequest.newBuilder()
                .addAllHosts(List.of(hosts))
                .setClosedToo(true)
                .setSinceUnixMillis(closedSinceMillis)
                .build());
  }

  @Test
  void aFindingKeepsItsIdFromOpeningToTheLog() {
    List<SimulatedCard> cards = fleetWithABadDriver();
    String id = core.ledger.snapshot().card("h1", "0000:17:00.0").getFindings(0).getId();
    core.rounds(2, cards);
    core.accept("h1", "17:00.0");
    assertThat(findings(0, "h1").getClosedList())
        .extracting(event -> event.getFinding().getId())
        .containsExactly(id);
    assertThat(findings(core.now.toEpochMilli() + 1).getClosedList()).isEmpty();
    assertThat(core.log())
        .containsExactly(
            Action.newBuilder()
                .setId(1)
                .setTimeUnixMillis(core.now.toEpochMilli())
                .setOperator("ada")
                .setKind(ACTION_KIND_ACCEPT)
                .setTarget("h1 0000:17:00.0")
                .setReason("known")
                .addClosedFindings(id)
                .build());
  }

  @Test
  void aFleetWideFindingIsListedOnlyForHostsThatHaveIt() {
    fleetWithABadDriver();
    assertThat(findings(0, "h2").getOpenList())
        .map(FindingText::subject)
        .containsExactly("fleet", "h2 0000:17:00.0");
    assertThat(findings(0, "h4").getOpenList()).isEmpty();
  }

  @Test
  void aRetiredHostIsKnownToTheRecordButAMisspeltOneIsNot() {
    fleetWithABadDriver();
    core.retire("h4", "");
    assertThat(findings(0, "h4")).isEqualTo(FindingList.getDefaultInstance());
    assertRefused(ServiceException.Kind.NOT_FOUND, () -> findings(0, "h5"));
  }

  @Test
  void aRefusedActionIsNotLogged() {
    fleetWithABadDriver();
    ActionService actions = core.services.actions();
    assertRefused(ServiceException.Kind.NOT_APPLICABLE, () -> core.accept("h4"));
    assertRefused(
        ServiceException.Kind.INVALID,
        () -> core.accept(Core.findingsOf().setWhere(Core.hosts("h1").setReason(" "))));
    assertRefused(
        ServiceException.Kind.INVALID,
        () -> actions.retire(Core.ADA, Core.hosts("h1").setReason("a\nb").build()));
    assertRefused(ServiceException.Kind.NOT_FOUND, () -> core.retire("h9"));
    assertRefused(
        ServiceException.Kind.NOT_FOUND,
        () ->
            core.services
                .credentials()
                .admit(Core.ADA, AdmitRequest.newBuilder().setHost("h1").build()));
    assertThat(core.log()).isEmpty();
  }

  @Test
  void thePartsOfOneImportShareAnEntry() {
    for (int part = 0; part < 3; part++) {
      new Importer(core.ledger)
          .store(Core.ADA, List.of(Lab.card("h" + part).run(core.now, series -> 1)));
    }
    assertThat(core.log())
        .extracting(Action::getKind, Action::getRuns)
        .containsExactly(tuple(ACTION_KIND_IMPORT, 3L));
  }

  @Test
  void aSecretServesOnlyItsRoleAndOnlyUntilItIsRevoked() {
    CredentialService credentials = core.services.credentials();
    Secret secret = Secret.random();
    assertRefused(
        ServiceException.Kind.UNAUTHENTICATED, () -> credentials.identify(secret, ROLE_OPERATOR));
    credentials.grant(
        Core.ADA,
        GrantRequest.newBuilder()
            .setRole(ROLE_OPERATOR)
            .setName("cron")
            .setSecretSha256(secret.sha256())
            .build());
    assertThat(credentials.identify(secret, ROLE_OPERATOR).name()).isEqualTo("cron");
    assertRefused(ServiceException.Kind.DENIED, () -> credentials.identify(secret, ROLE_JOIN));
    credentials.revoke(Core.ADA, RevokeRequest.newBuilder().setTokenName("cron").build());
    assertRefused(ServiceException.Kind.DENIED, () -> credentials.identify(secret, ROLE_OPERATOR));
    assertThat(core.log())
        .extracting(Action::getTarget)
        .containsExactly("operator cron", "token cron");
  }
}
