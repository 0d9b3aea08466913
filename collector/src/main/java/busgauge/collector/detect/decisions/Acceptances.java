package busgauge.collector.detect.decisions;

import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.detect.bandwidth.Acceptance;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.health.CorruptionRule;
import busgauge.collector.detect.machine.MachineRound;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.RecentRates;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Topic;
import busgauge.model.Pcie;
import busgauge.state.AcceptanceRecord;
import busgauge.state.AcceptedCard;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import busgauge.v1.AcceptedFindings;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Series;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** Accepts a card's findings, and takes that back. The card keeps a record of each acceptance. */
public record Acceptances(Fleet fleet, Thresholds thresholds, long nowMillis) {
  private static final int RECORDS_KEPT = 8;
  private static final int RECENT_RUNS = 3;

  List<FindingEvent> accept(AcceptedCard accepted, Action action) {
    if (!card(accepted).hasLast()) {
      return List.of();
    }
    AcceptanceRecord.Builder record =
        AcceptanceRecord.newBuilder().setLinkBytesPerSecond(accepted.getLinkBytesPerSecond());
    accepted.getFindingsList().stream()
        .map(Topic::of)
        .filter(topic -> topic != Topic.OWN)
        .forEach(
            topic ->
                record.addAllCourses(
                    new MachineRound(fleet, thresholds, nowMillis)
                        .accept(accepted.getHost(), accepted.getPci(), topic)));
    Review review = new Review(fleet, thresholds, card(accepted), nowMillis);
    List<Finding> covered =
        review.findings().stream().filter(finding -> Acceptance.covers(accepted, finding)).toList();
    record
        .setBefore(Acceptance.apply(review, accepted))
        .getAcceptedBuilder()
        .setAction(action)
        .addAllFindings(covered);
    review.close(
        covered::contains,
        "accepted: "
            + action.getReason()
            + (action.getVerified() ? " (by " + action.getOperator() + ")" : ""));
    if (review.card.addAcceptances(record).getAcceptancesCount() > RECORDS_KEPT) {
      review.card.removeAcceptances(0);
    }
    return review.save();
  }

  /**
   * Opens again those findings whose fault the card still has. A series that was accepted again
   * since stays so.
   */
  List<FindingEvent> takeBack(AcceptedCard accepted, long actionId, String reason) {
    CardState card = card(accepted);
    int place = Iterables.indexOf(card.getAcceptancesList(), record -> idOf(record) == actionId);
    if (place < 0) {
      return List.of();
    }
    AcceptanceRecord record = card.getAcceptances(place);
    List<Finding> again = new ArrayList<>();
    for (Finding finding : record.getAccepted().getFindingsList()) {
      if (Topic.of(finding) == Topic.OWN
          ? stillHas(card, record, finding) && superseding(card, actionId).isEmpty()
          : new MachineRound(fleet, thresholds, nowMillis)
              .takeBack(card.getHost(), Topic.of(finding), record.getCoursesList())) {
        again.add(finding);
      }
    }
    Review review = new Review(fleet, thresholds, card(accepted), nowMillis);
    review.card.removeAcceptances(place);
    // A drop that opened meanwhile may have the number of one that comes back.
    int shift =
        again.stream()
                .anyMatch(
                    finding ->
                        finding.getKind() == FINDING_KIND_DROP
                            && review.findings().stream()
                                .anyMatch(open -> Topic.same(open, finding)))
            ? 1 + review.findings().stream().mapToInt(Finding::getFault).max().orElse(0)
            : 0;
    if (superseding(card, actionId).isEmpty()) {
      restore(review.card, record, again, shift);
    }
    again.forEach(
        finding ->
            review.reopen(
                OpenFindings.own(FINDING_KIND_DROP).test(finding)
                    ? finding.toBuilder().setFault(finding.getFault() + shift).build()
                    : finding,
                reason));
    return review.save();
  }

  private void restore(
      CardState.Builder card, AcceptanceRecord record, List<Finding> again, int shift) {
    CardState before = record.getBefore();
    card.setAcceptedOutlier(before.getAcceptedOutlier());
    if (record.getLinkBytesPerSecond() > 0) {
      if (card.getAcceptedLinkBytesPerSecond() == record.getLinkBytesPerSecond()) {
        card.setAcceptedLinkBytesPerSecond(before.getAcceptedLinkBytesPerSecond())
            .setDegradedLink(before.getDegradedLink())
            .setJudged(before.getJudged())
            .clearSeries()
            .addAllSeries(before.getSeriesList());
      }
      return;
    }
    Set<Integer> faults =
        again.stream()
            .filter(OpenFindings.own(FINDING_KIND_DROP))
            .map(Finding::getFault)
            .collect(toSet());
    for (SeriesState.Builder state : card.getSeriesBuilderList()) {
      SeriesState was = Cards.series(before, state.getSeries());
      if (!was.hasSeries()) {
        continue;
      }
      List<Fall> open = state.getFallsList();
      state
          .clearFalls()
          .setBaseline(Math.max(state.getBaseline(), was.getBaseline()))
          .setFirstBaseline(was.getFirstBaseline())
          .setUsual(was.getUsual())
          .setLearning(was.getLearning())
          .getDipsBuilder()
          .setAcceptedFlicker(was.getDips().getAcceptedFlicker());
      for (Fall fall : was.getFallsList()) {
        if (open.stream()
            .anyMatch(other -> other.getOnsetUnixMillis() == fall.getOnsetUnixMillis())) {
          state.addFalls(fall);
        } else if (faults.contains(fall.getFault())) {
          state.addFalls(fall.toBuilder().setFault(fall.getFault() + shift));
        }
      }
      open.stream()
          .filter(
              fall ->
                  was.getFallsList().stream()
                      .noneMatch(other -> other.getOnsetUnixMillis() == fall.getOnsetUnixMillis()))
          .forEach(state::addFalls);
      if (stillMoved(was, state)) {
        state
            .setPlacement(was.getPlacement())
            .setMovedTo(was.getMovedTo())
            .setMoved(was.getMoved());
      }
    }
  }

  /** The id of a later acceptance that builds on this one's levels, and so must be undone first. */
  public static OptionalLong superseding(CardState card, long actionId) {
    Set<Series> own =
        card.getAcceptancesList().stream()
            .filter(record -> idOf(record) == actionId)
            .flatMap(record -> record.getBefore().getSeriesList().stream())
            .map(SeriesState::getSeries)
            .collect(toSet());
    return card.getAcceptancesList().stream()
        .filter(
            record ->
                idOf(record) > actionId
                    && record.getBefore().getSeriesList().stream()
                        .anyMatch(state -> own.contains(state.getSeries())))
        .mapToLong(Acceptances::idOf)
        .max();
  }

  /** Those that still matter, each with the findings whose fault the card still has. */
  public static List<AcceptedFindings> inForce(CardState card) {
    return card.getAcceptancesList().stream()
        .map(
            record ->
                record.getAccepted().toBuilder()
                    .clearFindings()
                    .addAllFindings(
                        record.getAccepted().getFindingsList().stream()
                            .filter(finding -> stillHas(card, record, finding))
                            .toList())
                    .build())
        .filter(accepted -> accepted.getFindingsCount() > 0)
        .toList();
  }

  private static boolean stillHas(CardState card, AcceptanceRecord record, Finding finding) {
    if (Topic.of(finding) != Topic.OWN) {
      return MachineRound.stillLow(card, Topic.of(finding), record.getCoursesList());
    }
    List<SeriesState> before = record.getBefore().getSeriesList();
    return switch (finding.getKind()) {
      case FINDING_KIND_DROP ->
          record.getLinkBytesPerSecond() > 0
              ? card.getAcceptedLinkBytesPerSecond() > 0
              : before.stream()
                  .anyMatch(
                      was ->
                          was.getFallsList().stream()
                              .anyMatch(
                                  fall ->
                                      fall.getFault() == finding.getFault()
                                          && stillDown(fall, Cards.series(card, was.getSeries()))));
      case FINDING_KIND_OUTLIER -> card.getAcceptedOutlier();
      case FINDING_KIND_LINK_DEGRADED ->
          card.getAcceptedLinkBytesPerSecond() == record.getLinkBytesPerSecond()
              && !Pcie.slower(
                  record.getLinkBytesPerSecond(), Pcie.ceiling(card.getMeasured().getLink()));
      case FINDING_KIND_PLACEMENT_CHANGED ->
          before.stream().anyMatch(was -> stillMoved(was, Cards.series(card, was.getSeries())));
      case FINDING_KIND_CORRUPT -> card.getCorruption().getGoodRuns() < CorruptionRule.CLEAN_RUNS;
      case FINDING_KIND_LINK_ERRORS,
          FINDING_KIND_VANISHED,
          FINDING_KIND_FAILING,
          FINDING_KIND_UNMEASURED,
          FINDING_KIND_SILENT,
          FINDING_KIND_NAME_CLASH,
          FINDING_KIND_UNSPECIFIED,
          UNRECOGNIZED ->
          false;
    };
  }

  private static boolean stillDown(Fall fall, SeriesState now) {
    return now.getRecentCount() > 0
        && (fall.getFlickers()
                ? RecentRates.lowest(now.getRecentList(), now.getRecentCount())
                : RecentRates.median(now.getRecentList(), RECENT_RUNS))
            < (fall.getBefore() + fall.getAfter()) / 2;
  }

  private static boolean stillMoved(SeriesState was, SeriesStateOrBuilder now) {
    return was.getMoved().getBadRuns() > 0
        && now.getPlacement() == was.getMovedTo()
        && now.getMoved().getBadRuns() == 0;
  }

  private static long idOf(AcceptanceRecord record) {
    return record.getAccepted().getAction().getId();
  }

  private CardState card(AcceptedCard accepted) {
    return fleet.get(SubjectKey.card(accepted.getHost(), accepted.getPci())).getCard();
  }
}
