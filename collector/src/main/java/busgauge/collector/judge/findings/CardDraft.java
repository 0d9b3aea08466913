package busgauge.collector.judge.findings;

import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.Follows.FOLLOWS_SLOT;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FindingIds;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.fleet.Topic;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Periods;
import busgauge.collector.judge.series.CardCase;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.state.Subject;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingKind;
import busgauge.v1.Run;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One card's state while rules change it. Nothing else sees it until it is saved.
 *
 * <p>Rules open and close <em>faults</em>, which know nothing of operators. Saving shows the faults
 * that are not accepted as the card's findings, and gives an event for each difference.
 */
public final class CardDraft {
  public static final String REPLACED = "the card was replaced";

  public final Fleet fleet;
  public final Thresholds thresholds;

  /** Without its faults and findings, which are read and changed through this class. */
  public final CardState.Builder card;

  /** The time of the run, or the operator's action, that decides. */
  public final long nowMillis;

  /** True where the history is judged again with no new run, so other hosts are not asked again. */
  public final boolean rejudging;

  private final CardState before;
  private final List<Fault> faults;
  private final Map<String, String> closingReasons = new HashMap<>();

  private CardCase evidence;
  private boolean wantsAnotherRun;
  private @Nullable Boolean cameFaulty;

  public CardDraft(Fleet fleet, Thresholds thresholds, CardState card, long nowMillis) {
    this(fleet, thresholds, card, nowMillis, false);
  }

  private CardDraft(
      Fleet fleet, Thresholds thresholds, CardState card, long nowMillis, boolean rejudging) {
    this.fleet = fleet;
    this.thresholds = thresholds;
    this.card = card.toBuilder().clearFindings().clearFaults();
    this.nowMillis = nowMillis;
    this.rejudging = rejudging;
    before = card;
    faults = new ArrayList<>(card.getFaultsList());
    evidence = new CardCase(new CardHistory(card.getHistory()), thresholds);
  }

  /** For judging a card as of its latest run. */
  public static CardDraft again(Fleet fleet, Thresholds thresholds, CardState card) {
    return new CardDraft(fleet, thresholds, card, card.getLast().getTimeUnixMillis(), true);
  }

  public CardCase evidence() {
    return evidence;
  }

  public void setHistory(CardHistory history) {
    card.setHistory(history.stored());
    evidence = new CardCase(history, thresholds);
  }

  /** The facts of its present period. */
  public Run facts() {
    return evidence.periods.latest().getFacts();
  }

  /** Whether this is a rejudge with other thresholds than those with that fingerprint. */
  public boolean rejudgingOtherThan(int fingerprint) {
    return rejudging && fingerprint != thresholds.fingerprint();
  }

  /** Whether this is a rejudge with other thresholds than the card was last judged by. */
  public boolean newThresholds() {
    return rejudgingOtherThan(before.getThresholds());
  }

  public List<Fault> faults() {
    return List.copyOf(faults);
  }

  /** Of the card's own. */
  public Optional<Fault> fault(FindingKind kind) {
    return faults.stream()
        .filter(fault -> OpenFindings.own(kind).test(fault.getFinding()))
        .findFirst();
  }

  /** A number that none of the card's drops has. */
  public int nextFaultNumber() {
    return faults.stream()
        .map(Fault::getFinding)
        .filter(finding -> finding.getKind() == FINDING_KIND_DROP)
        .mapToInt(finding -> finding.getFault() + 1)
        .max()
        .orElse(0);
  }

  /** Opens the fault, or brings the open one of its kind and number up to date. */
  public void raise(Finding.Builder draft, List<Fall> falls) {
    int place = Iterables.indexOf(faults, fault -> Topic.same(fault.getFinding(), draft));
    if (rejudging && place >= 0 && faults.get(place).getFallsList().equals(falls)) {
      return;
    }
    Finding open = place < 0 ? Finding.getDefaultInstance() : faults.get(place).getFinding();
    draft.setHost(card.getHost()).setPci(card.getPci());
    if (Topic.of(draft) != Topic.OWN) {
      draft.setFault(
          place >= 0
              ? open.getFault()
              : draft.getKind() == FINDING_KIND_DROP ? nextFaultNumber() : 0);
    } else {
      draft.setFollows(
          draft.getRecovering()
              ? open.getFollows()
              : CardMoves.follows(fleet, card, draft.getKind(), thresholds.confirmRuns()));
    }
    draft.setNextCheck(NextCheck.of(draft, Cards.observed(card)));
    Fault fault =
        Fault.newBuilder()
            .setFinding(OpenFindings.continuing(open, draft, nowMillis))
            .addAllFalls(falls)
            .build();
    if (place < 0) {
      faults.add(fault);
    } else {
      faults.set(place, fault);
    }
  }

  /** Takes over a fault from the slot in which a guest saw this card before. */
  public void adopt(Fault fault) {
    Finding finding =
        FindingIds.forNew(fault.getFinding().toBuilder().setPci(card.getPci()).build());
    faults.add(fault.toBuilder().setFinding(finding).build());
    card.getAcceptancesBuilderList().stream()
        .filter(accepted -> accepted.getFaultId().equals(fault.getFinding().getId()))
        .forEach(accepted -> accepted.setFaultId(finding.getId()));
  }

  /**
   * For a fault that is over. Where another card has taken the slot, that is given as the reason.
   */
  public void recovered(Predicate<Finding> which, String reason) {
    Periods periods = evidence.periods;
    close(
        which.and(
            finding ->
                finding.getFollows() != FOLLOWS_SLOT
                    && !Periods.sameCard(
                        periods.at(finding.getOpenedUnixMillis()), periods.latest())),
        REPLACED);
    close(which, reason);
  }

  public void recovered(FindingKind kind, String reason) {
    if (!faults.isEmpty()) {
      recovered(OpenFindings.own(kind), reason);
    }
  }

  /** For a fault that ends for a reason which is no recovery. */
  public void close(Predicate<Finding> which, String reason) {
    for (Fault fault : faults()) {
      if (which.test(fault.getFinding())) {
        faults.remove(fault);
        closingReasons.put(Topic.slot(fault.getFinding()), reason);
      }
    }
  }

  /** Notes that some runs look wrong, but too few to open a finding. */
  public void unconfirmed(int badRuns, String doubt) {
    if (badRuns > 0 && !doubt.isEmpty()) {
      card.setDoubt(doubt);
    }
    wantsAnotherRun |= badRuns > 0 && badRuns < thresholds.confirmRuns();
  }

  public boolean wantsAnotherRun() {
    return wantsAnotherRun;
  }

  /** Whether the card had a fault in the slot that it came from. */
  boolean cameFaulty() {
    if (cameFaulty == null) {
      cameFaulty = CardMoves.cameFaulty(fleet, card);
    }
    return cameFaulty;
  }

  /** Notes that the slot's card has left, and whether it had a fault. */
  public void cardLeft() {
    card.setFormer(CardMoves.asFormer(card, Lists.transform(faults, Fault::getFinding)));
  }

  /** Puts an operator's marker on what is shown of a finding. */
  public void accept(Finding finding, Action action) {
    AcceptedFalls.mark(card, faults, finding, action);
  }

  /** Brings the acceptances up to date with the faults. */
  public void followMarkers() {
    AcceptedFalls.followFaults(card, faults, evidence.periods.changedMillis(), nowMillis);
  }

  /** Puts the card into the fleet. Returns its events, and those of fleet-wide findings. */
  public List<FindingEvent> save() {
    return save("", "what is left of it was accepted");
  }

  /** The same after a decision, which is the reason why findings come back or go. */
  public List<FindingEvent> save(String openingReason, String closingReason) {
    followMarkers();
    card.addAllFaults(faults)
        .addAllFindings(AcceptedFalls.unaccepted(faults, card.getAcceptancesList()));
    return replaceWith(Subject.newBuilder().setCard(card).build(), openingReason, closingReason);
  }

  /**
   * Closes its findings, takes the card out of the fleet, and leaves {@code rest} under its key.
   */
  public List<FindingEvent> remove(String reason, Subject rest) {
    return replaceWith(rest, "", reason);
  }

  private List<FindingEvent> replaceWith(
      Subject after, String openingReason, String closingReason) {
    SubjectKey key = SubjectKey.of(card);
    CardState stored = Subjects.asShown(fleet.get(key));
    fleet.put(key, after);
    CardState now = after.getCard();
    if (stored.getFaultsCount() + now.getFaultsCount() == 0) {
      return List.of();
    }
    OpenFindings shown = new OpenFindings(before.getFindingsList(), nowMillis);
    shown.replaceWith(
        now.getFindingsList(),
        openingReason,
        finding -> closingReasons.getOrDefault(Topic.slot(finding), closingReason));
    List<FindingEvent> events = new ArrayList<>(shown.events());
    // A fleet-wide finding gives the typical loss of its cards, so it follows their figures too.
    if (!FleetWide.outline(stored).equals(FleetWide.outline(now))) {
      Stream.concat(Cards.blamed(stored), Cards.blamed(now))
          .distinct()
          .forEach(
              culprit ->
                  events.addAll(
                      new FleetWide(fleet, thresholds, nowMillis)
                          .review(
                              culprit,
                              openingReason,
                              FleetWide.reasonAfter(shown.events(), culprit))));
    }
    return events;
  }
}
