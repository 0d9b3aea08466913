package busgauge.collector.judge.machine;

import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.Topic;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.CardState;
import busgauge.v1.FindingEvent;
import java.time.Duration;
import java.util.List;

/**
 * Tells the joint falls of a host's cards as a few findings. The cards' runs arrive one by one, so
 * it waits for the last of a round.
 */
public record MachineRound(Fleet fleet, Thresholds thresholds, long nowMillis) {
  /** The runs of one round begin within this time. */
  private static final Duration SAME_ROUND = Duration.ofMinutes(10);

  /** {@code measureAgain} asks for another round of the whole machine. */
  public record Outcome(List<FindingEvent> events, boolean measureAgain) {}

  /** The card has just had a run. */
  public Outcome afterRun(CardState before, CardState card) {
    if (card.getMachine().getUnixMillis() == nowMillis) {
      List<CardState> cards = Cards.present(fleet.cardsOf(card.getHost()));
      return roundIsComplete(card, cards)
          ? new Outcome(
              report(card.getHost()),
              cards.stream().anyMatch(each -> inRound(each) && each.getMachine().getUnsettled()))
          : new Outcome(List.of(), false);
    }
    // NVLinks are read in every run, and a card that has left takes its falls along.
    boolean changed =
        !before.getJointFallsList().equals(card.getJointFallsList())
            || !Cards.uuid(before).equals(Cards.uuid(card));
    return new Outcome(changed ? report(card.getHost()) : List.of(), false);
  }

  private boolean roundIsComplete(CardState card, List<CardState> cards) {
    List<String> peers =
        card.getMachine().getFiguresList().stream()
            .map(row -> row.getSeries().getPeerPci())
            .filter(pci -> !pci.isEmpty())
            .toList();
    List<String> listed = card.getLast().getHostCardsList();
    return cards.stream()
        .filter(
            other ->
                peers.isEmpty()
                    ? other.hasMachine()
                        && !Cards.hasFinding(other, FINDING_KIND_VANISHED)
                        && (listed.isEmpty() || listed.contains(other.getPci()))
                    : peers.contains(other.getPci()))
        .allMatch(
            other ->
                inRound(other)
                    || (other.getLast().getStatus() != RUN_STATUS_MEASURED
                        && isNow(other.getLast().getTimeUnixMillis())));
  }

  private boolean inRound(CardState card) {
    return isNow(card.getMachine().getUnixMillis());
  }

  private boolean isNow(long millis) {
    return Math.abs(nowMillis - millis) <= SAME_ROUND.toMillis();
  }

  public List<FindingEvent> report(String host) {
    List<CardState> cards = Cards.present(fleet.cardsOf(host));
    if (cards.stream()
        .allMatch(
            card ->
                card.getJointFallsCount() == 0
                    && card.getFaultsList().stream()
                        .allMatch(fault -> Topic.of(fault.getFinding()) == Topic.OWN))) {
      return List.of();
    }
    List<CardDraft> reviews =
        cards.stream().map(card -> new CardDraft(fleet, thresholds, card, nowMillis)).toList();
    SharedUplinks.report(reviews);
    PeerLinks.report(reviews);
    return reviews.stream().flatMap(each -> each.save().stream()).toList();
  }
}
