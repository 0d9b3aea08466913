package busgauge.collector.service;

import static busgauge.v1.ActionKind.ACTION_KIND_EXPECT;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.fleet.RequirementChecks;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.ledger.Ledger;
import busgauge.model.Headline;
import busgauge.model.Labels;
import busgauge.model.Pcie;
import busgauge.state.CardState;
import busgauge.state.Decision;
import busgauge.state.Standard;
import busgauge.v1.ActionResult;
import busgauge.v1.ExpectRequest;
import busgauge.v1.Measurement;
import busgauge.v1.Requirements;
import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;

/** Declares the standards that hosts must meet. */
public record ExpectService(Ledger ledger) {
  /** Each run is held to all of them. */
  private static final int MOST_STANDARDS = 1000;

  @CanIgnoreReturnValue
  public ActionResult expect(Caller caller, ExpectRequest request) {
    if (request.getHostsCount() == 0) {
      throw ServiceException.invalid("name a host, or a label such as class=h100");
    }
    request.getHostsList().forEach(word -> ServiceException.checkText("host", word, true));
    FleetSnapshot fleet = ledger.snapshot();
    Requirements required =
        (request.getLike().isEmpty() ? Requirements.newBuilder() : metBy(request.getLike(), fleet))
            .mergeFrom(request.getRequired())
            .build();
    RequirementChecks checks = new RequirementChecks(required);
    if (checks.words().isEmpty()
        || (required.getLinkWidth() > 0 && Double.isNaN(checks.linkCeiling()))) {
      throw ServiceException.invalid("say what to expect, with --cards, --link, --min or --like");
    }
    Decision.Builder decision =
        Decision.newBuilder()
            .setAction(
                caller.action(
                    ACTION_KIND_EXPECT,
                    Ascii.truncate(
                            String.join(" ", request.getHostsList()), Labels.MOST_CHARACTERS, "...")
                        + ": "
                        + checks.words(),
                    request.getReason()))
            .setExpected(
                Standard.newBuilder()
                    .addAllHostPatterns(request.getHostsList())
                    .setRequired(required));
    return ledger
        .call(
            transaction -> {
              if (transaction.judge().fleet().get(SubjectKey.STANDARDS).getStandardsCount()
                  >= MOST_STANDARDS) {
                throw ServiceException.notApplicable(
                    MOST_STANDARDS
                        + " standards are in force already; undo some, and name hosts by a label");
              }
              return DecisionWriter.decide(transaction, decision.clone());
            })
        .toBuilder()
        .addAllHosts(
            new HostNames(request.getHostsList(), fleet)
                .present().stream().map(HostSnapshot::name).toList())
        .build();
  }

  /**
   * The host's number of cards and its slowest link, and a rate that is {@code --drop} below its
   * slowest card's baseline.
   */
  private Requirements.Builder metBy(String name, FleetSnapshot fleet) {
    List<HostSnapshot> named = new HostNames(List.of(name), fleet).required();
    List<CardState> cards = Cards.listed(named.get(0).cards());
    if (named.size() > 1 || cards.isEmpty() || !cards.stream().allMatch(CardState::hasMeasured)) {
      throw ServiceException.invalid("--like needs one host whose cards have all been measured");
    }
    Requirements.Builder required = Requirements.newBuilder().setCards(cards.size());
    cards.stream()
        .map(card -> Cards.setup(card).getLink())
        .filter(link -> Pcie.ceiling(link) > 0)
        .min(comparingDouble(Pcie::ceiling))
        .ifPresent(
            link -> required.setLinkGeneration(link.getGeneration()).setLinkWidth(link.getWidth()));
    double slowest =
        cards.stream()
            .mapToDouble(
                card -> {
                  Measurement pinned = Headline.slower(card.getMeasured());
                  return Math.max(
                      pinned.getBytesPerSecond(), Cards.baseline(card, pinned.getSeries()));
                })
            .min()
            .orElseThrow();
    return required.setMinBytesPerSecond(Math.rint((1 - ledger.thresholds().drop()) * slowest));
  }
}
