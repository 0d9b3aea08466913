package busgauge.collector.judge.findings;

import static busgauge.state.Shape.SHAPE_SHORTFALL;
import static busgauge.state.Signal.SIGNAL_LINK_CEILING;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;

import busgauge.collector.fleet.FindingIds;
import busgauge.collector.fleet.Topic;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.model.Pcie;
import busgauge.state.Acceptance;
import busgauge.state.AcceptedCard;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.v1.Action;
import busgauge.v1.Advice;
import busgauge.v1.Finding;
import busgauge.v1.FindingKind;
import busgauge.v1.Run;
import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * An acceptance is a marker on the falls that an operator saw. It hides them and changes nothing
 * else: the fault is still followed, so taking the marker away shows it as it would be without one.
 */
public final class AcceptedFalls {
  /** Corrupt data is accepted as dealt with: the next wrong byte shows the finding again. */
  public static final ImmutableList<FindingKind> KINDS =
      ImmutableList.of(
          FINDING_KIND_DROP,
          FINDING_KIND_OUTLIER,
          FINDING_KIND_LINK_DEGRADED,
          FINDING_KIND_PLACEMENT_CHANGED,
          FINDING_KIND_CORRUPT);

  /** A fall this much deeper than the accepted one is not the same fall again. */
  private static final double SAME_LEVEL = 0.965;

  /** A small fall takes long to be confirmed, so a marker waits this long for its return. */
  private static final Duration KEPT_AFTER_ITS_FAULT = Duration.ofDays(90);

  private AcceptedFalls() {}

  /** What to log for accepting the wanted ones of a card's findings. Empty where there are none. */
  public static Optional<AcceptedCard> choose(
      CardState card, Predicate<Finding> wanted, List<Advice> advice) {
    List<Finding> chosen =
        card.getFindingsList().stream()
            .filter(finding -> KINDS.contains(finding.getKind()) && wanted.test(finding))
            .toList();
    return chosen.isEmpty() && advice.isEmpty()
        ? Optional.empty()
        : Optional.of(
            AcceptedCard.newBuilder()
                .setHost(card.getHost())
                .setPci(card.getPci())
                .addAllFindings(chosen)
                .addAllAdvice(advice)
                .build());
  }

  /** Puts a marker on what is shown of a finding. */
  static void mark(CardState.Builder card, List<Fault> faults, Finding finding, Action action) {
    for (Fault fault : faults) {
      if (Topic.same(fault.getFinding(), finding)) {
        card.addAcceptances(
            Acceptance.newBuilder()
                .setAction(action)
                .setFinding(finding)
                .setFaultId(fault.getFinding().getId())
                .addAllFalls(uncovered(fault, card.getAcceptancesList()))
                .setAsOfUnixMillis(card.getLast().getTimeUnixMillis()));
      }
    }
  }

  /** The findings that people are shown. */
  public static List<Finding> unaccepted(List<Fault> faults, List<Acceptance> markers) {
    List<Finding> shown = new ArrayList<>();
    for (Fault fault : faults) {
      List<Fall> left = uncovered(fault, markers);
      if (markers.stream().noneMatch(marker -> isOn(marker, fault))) {
        shown.add(fault.getFinding());
      } else if (!left.isEmpty()) {
        shown.add(left.size() < fault.getFallsCount() ? part(fault, left) : fault.getFinding());
      }
    }
    return shown;
  }

  /**
   * The part that began the fault keeps its id and its cause. A later part is a finding of its own.
   */
  private static Finding part(Fault fault, List<Fall> left) {
    Finding whole = fault.getFinding();
    long confirmedMillis =
        left.stream().mapToLong(Fall::getConfirmedUnixMillis).min().orElseThrow();
    boolean first =
        fault.getFallsList().stream()
            .allMatch(fall -> fall.getConfirmedUnixMillis() >= confirmedMillis);
    Finding.Builder part = whole.toBuilder();
    if (Topic.of(whole) != Topic.STANDARD
        && left.stream().anyMatch(Fall::hasSeries)
        && whole.getKind() != FINDING_KIND_PLACEMENT_CHANGED) {
      FallText.describe(part, left.stream().filter(Fall::hasSeries).toList(), !first);
    }
    if (first) {
      return part.build();
    }
    if (Topic.of(whole) == Topic.OWN && whole.getKind() == FINDING_KIND_DROP) {
      part.setCause(CAUSE_UNKNOWN).clearCulprit().clearFollows();
      part.setNextCheck(NextCheck.of(part, Run.getDefaultInstance()));
    }
    part.setOnsetUnixMillis(left.stream().mapToLong(Fall::getOnsetUnixMillis).min().orElseThrow());
    return FindingIds.forNew(part.setOpenedUnixMillis(confirmedMillis).build());
  }

  private static List<Fall> uncovered(Fault fault, List<Acceptance> markers) {
    return fault.getFallsList().stream().filter(fall -> !covers(markers, fault, fall)).toList();
  }

  public static boolean covers(List<Acceptance> markers, Fault fault, Fall fall) {
    return markers.stream().anyMatch(marker -> isOn(marker, fault) && covers(marker, fall));
  }

  private static boolean isOn(Acceptance marker, Fault fault) {
    return marker.getEndedUnixMillis() == 0
        && marker.getFaultId().equals(fault.getFinding().getId());
  }

  /** A marker covers nothing worse than the operator saw. */
  private static boolean covers(Acceptance marker, Fall fall) {
    List<Fall> seen =
        marker.getFallsList().stream().filter(other -> sameSeries(other, fall)).toList();
    if (Topic.of(marker.getFinding()) == Topic.STANDARD) {
      return seen.stream().anyMatch(other -> fall.getAfter() >= SAME_LEVEL * other.getAfter());
    }
    if (fall.getSignal() == SIGNAL_LINK_CEILING) {
      return seen.stream().anyMatch(other -> !Pcie.slower(fall.getAfter(), other.getAfter()));
    }
    if (fall.getShape() == SHAPE_SHORTFALL) {
      // Were it to sink further, that would be a drop.
      return true;
    }
    // One fault is confirmed in some series later than in others.
    return seen.isEmpty()
        ? fall.getOnsetUnixMillis() <= marker.getAsOfUnixMillis()
            && fall.getConfirmedUnixMillis() > marker.getAsOfUnixMillis()
        : seen.stream().anyMatch(other -> other.getOnsetUnixMillis() == fall.getOnsetUnixMillis());
  }

  private static boolean sameSeries(Fall a, Fall b) {
    return SeriesId.of(a).equals(SeriesId.of(b)) && a.getPci().equals(b.getPci());
  }

  /**
   * Ends the markers whose fault is over. A few good runs may have been luck, so a drop that comes
   * back to the accepted level within 4 days, with no fact changed, is still accepted.
   */
  static void followFaults(
      CardState.Builder card, List<Fault> faults, long changedMillis, long nowMillis) {
    if (card.getAcceptancesCount() == 0) {
      return;
    }
    List<Acceptance> markers = card.getAcceptancesList();
    card.clearAcceptances();
    for (Acceptance marker : markers) {
      if (faults.stream().anyMatch(fault -> isOn(marker, fault))) {
        card.addAcceptances(marker);
        continue;
      }
      long endedMillis = marker.getEndedUnixMillis() > 0 ? marker.getEndedUnixMillis() : nowMillis;
      if (OpenFindings.own(FINDING_KIND_DROP).test(marker.getFinding())
          && changedMillis <= marker.getAsOfUnixMillis()
          && nowMillis - endedMillis < KEPT_AFTER_ITS_FAULT.toMillis()) {
        card.addAcceptances(
            faults.stream()
                .filter(fault -> isRelapse(marker, fault, endedMillis))
                .findFirst()
                .map(
                    fault ->
                        marker.toBuilder()
                            .setFaultId(fault.getFinding().getId())
                            .clearFalls()
                            .addAllFalls(fault.getFallsList())
                            .setAsOfUnixMillis(nowMillis)
                            .clearEndedUnixMillis())
                .orElseGet(() -> marker.toBuilder().setEndedUnixMillis(endedMillis)));
      }
    }
  }

  private static boolean isRelapse(Acceptance marker, Fault fault, long endedMillis) {
    return OpenFindings.own(FINDING_KIND_DROP).test(fault.getFinding())
        && fault.getFinding().getOpenedUnixMillis() > endedMillis
        && fault.getFinding().getOnsetUnixMillis()
            <= endedMillis + SeriesHistory.LONG_ENOUGH.toMillis()
        && fault.getFallsList().stream()
            .allMatch(
                fall ->
                    marker.getFallsList().stream()
                        .anyMatch(
                            seen ->
                                sameSeries(seen, fall)
                                    && fall.getAfter() >= SAME_LEVEL * seen.getAfter()));
  }
}
