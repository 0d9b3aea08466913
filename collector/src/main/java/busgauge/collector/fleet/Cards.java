package busgauge.collector.fleet;

import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.Method.METHOD_HOST_MEMCPY;
import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;
import static java.util.Comparator.comparingLong;

import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Periods;
import busgauge.collector.history.SeriesId;
import busgauge.model.Bound;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.model.WholeMachine;
import busgauge.state.Acceptance;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.state.SeriesLevel;
import busgauge.v1.AcceptedFindings;
import busgauge.v1.Action;
import busgauge.v1.Baseline;
import busgauge.v1.Expectation;
import busgauge.v1.Finding;
import busgauge.v1.FindingKind;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Simple questions about one card's state. */
public final class Cards {
  private Cards() {}

  /** The run that has the card's newest facts, or failing that its latest. */
  public static Run facts(CardState card) {
    return observed(card).hasCard() ? observed(card) : card.getLast();
  }

  /**
   * The newest run that measured the card, or read it under a job; the empty run where there is
   * none.
   */
  public static Run observed(CardStateOrBuilder card) {
    return card.hasWatched() ? card.getWatched() : card.getMeasured();
  }

  /** The steady facts of its present period. */
  public static Run setup(CardStateOrBuilder card) {
    return new Periods(card.getHistory().getPeriodsList()).latest().getFacts();
  }

  /** Zero where the series has none. */
  public static double baseline(CardStateOrBuilder card, Series series) {
    return level(card, series).getBaseline();
  }

  /** Of the card that is in the slot now; empty where it has none. */
  public static String uuid(CardStateOrBuilder card) {
    return card.getLast().getCard().getUuid().isEmpty()
        ? card.getMeasured().getCard().getUuid()
        : card.getLast().getCard().getUuid();
  }

  public static Likeness likeness(CardStateOrBuilder card) {
    return Likeness.of(setup(card));
  }

  public static boolean hasFinding(CardState card, FindingKind kind) {
    return card.getFindingsList().stream().anyMatch(finding -> finding.getKind() == kind);
  }

  /** Of each series that has one. */
  public static List<Baseline> baselines(CardStateOrBuilder card) {
    return card.getLevelsList().stream()
        .filter(state -> state.getBaseline() > 0)
        .map(
            state ->
                Baseline.newBuilder()
                    .setSeries(state.getSeries())
                    .setBytesPerSecond(state.getBaseline())
                    .build())
        .toList();
  }

  /** A quick test that spares most runs a comparison fact by fact. */
  public static boolean factsDiffer(Run a, Run b) {
    return !a.getCard().equals(b.getCard())
        || !a.getMachine().equals(b.getMachine())
        || !a.getLink().equals(b.getLink())
        || a.getMethodVersion() != b.getMethodVersion();
  }

  /** The empty level where the card has no such series. */
  public static SeriesLevel level(CardStateOrBuilder card, Series series) {
    for (SeriesLevel level : card.getLevelsList()) {
      if (level.getSeries().equals(series)) {
        return level;
      }
    }
    return SeriesLevel.getDefaultInstance();
  }

  /** Whether anything is wrong with it, accepted or not. */
  public static boolean hasFaults(CardState card) {
    return card.getFaultsCount() + card.getJointFallsCount() > 0;
  }

  /** What its faults blame that can be fleet-wide, accepted or not. */
  public static Stream<SubjectKey> blamed(CardState card) {
    return blamedBy(Lists.transform(card.getFaultsList(), Fault::getFinding));
  }

  static Stream<SubjectKey> blamedBy(List<Finding> findings) {
    return findings.stream()
        .filter(finding -> !finding.getCulprit().isEmpty())
        .map(SubjectKey::culprit);
  }

  /** The falls behind one of its findings. */
  public static List<Fall> falls(CardState card, Finding finding) {
    return card.getFaultsList().stream()
        .filter(fault -> Topic.same(fault.getFinding(), finding))
        .flatMap(fault -> fault.getFallsList().stream())
        .filter(fall -> fall.hasSeries() && fall.getBefore() > 0)
        .toList();
  }

  /** The acceptances whose fault the card still has, oldest first. */
  public static List<AcceptedFindings> accepted(CardState card) {
    Map<Action, AcceptedFindings.Builder> byAction = new LinkedHashMap<>();
    for (Acceptance marker : card.getAcceptancesList()) {
      if (marker.getEndedUnixMillis() == 0) {
        byAction
            .computeIfAbsent(
                marker.getAction(), action -> AcceptedFindings.newBuilder().setAction(action))
            .addFindings(marker.getFinding());
      }
    }
    return byAction.values().stream().map(AcceptedFindings.Builder::build).toList();
  }

  /** What is normal for its pinned transfers, for its agent's own check. */
  public static Expectation expectation(CardState card) {
    Expectation.Builder expectation =
        Expectation.newBuilder()
            .setPci(card.getPci())
            .setUuid(card.getMeasured().getCard().getUuid())
            .setMethodVersion(setup(card).getMethodVersion());
    for (AcceptedFindings accepted : accepted(card)) {
      for (Finding finding : accepted.getFindingsList()) {
        if (finding.getKind() == FINDING_KIND_LINK_DEGRADED) {
          expectation.setAcceptedLinkBytesPerSecond(finding.getAfterBytesPerSecond());
        }
        if (Topic.of(finding) == Topic.OWN && finding.hasAfterBytesPerSecond()) {
          expectation.setAcceptedLevel(true);
        }
      }
    }
    for (SeriesLevel level : card.getLevelsList()) {
      if (level.getBaseline() > 0
          && Bound.of(setup(card).getCard(), level.getSeries(), PLACEMENT_UNSPECIFIED)
              == Bound.PINNED) {
        expectation
            .addBaselinesBuilder()
            .setSeries(level.getSeries())
            .setBytesPerSecond(level.getBaseline())
            .setFloorBytesPerSecond((1 - level.getAllowance()) * level.getBaseline());
      } else if (level.getBaseline() > 0 && level.getSeries().getMethod() == METHOD_HOST_MEMCPY) {
        expectation
            .addBaselinesBuilder()
            .setSeries(level.getSeries())
            .setBytesPerSecond(
                new CardHistory(card.getHistory()).series(SeriesId.of(level.getSeries())).usual());
      }
    }
    return expectation
        .setFallen(
            card.getFindingsList().stream()
                .anyMatch(
                    finding ->
                        finding.getKind() == FINDING_KIND_DROP && Topic.of(finding) == Topic.OWN))
        .build();
  }

  /** Without the slots whose card has moved elsewhere, and the entry that stands for no card. */
  public static List<CardState> present(Collection<CardState> slots) {
    return slots.stream()
        .filter(card -> !card.getVacated() && !card.getPci().equals(Pcie.NO_CARD))
        .toList();
  }

  /** Its latest measured run, with the latest figures of the whole machine. */
  public static Run figures(CardState card) {
    return WholeMachine.withEarlier(card.getMeasured(), card.getMachine().getFiguresList());
  }

  /** The cards that a host has now: those that its latest run lists and that have not vanished. */
  public static List<CardState> listed(Collection<CardState> slots) {
    List<String> listed =
        slots.stream()
            .map(CardState::getLast)
            .max(comparingLong(Run::getTimeUnixMillis))
            .<List<String>>map(Run::getHostCardsList)
            .orElse(List.of());
    return present(slots).stream()
        .filter(
            card ->
                !hasFinding(card, FINDING_KIND_VANISHED)
                    && (listed.isEmpty() || listed.contains(card.getPci())))
        .toList();
  }

  /** A host's labels, by the newest run that gave any. */
  public static Map<String, String> labels(Collection<CardState> slots) {
    return slots.stream()
        .max(comparingLong(CardState::getLabelsUnixMillis))
        .map(card -> card.getLabels().getValuesMap())
        .orElse(Map.of());
  }
}
