package busgauge.collector.store;

import static busgauge.state.Shape.SHAPE_FLICKER;
import static busgauge.state.Shape.SHAPE_GRADUAL;
import static busgauge.state.Shape.SHAPE_SHORTFALL;
import static busgauge.state.Shape.SHAPE_STEP;
import static busgauge.state.Signal.SIGNAL_INTACT;
import static busgauge.state.Signal.SIGNAL_LINK_CEILING;
import static busgauge.state.Signal.SIGNAL_SUCCESS;
import static busgauge.v1.Cause.CAUSE_LINK_SPEED;
import static busgauge.v1.Cause.CAUSE_LINK_WIDTH;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static java.util.Comparator.comparingLong;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FindingIds;
import busgauge.collector.fleet.Topic;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.state.V4Acceptance;
import busgauge.state.V4Card;
import busgauge.state.V4Fall;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Series;
import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Optional;

/**
 * Turns one card's open findings into faults, for migration V5. V4 carried out an acceptance by
 * lowering baselines. Here the accepted fault is put back, with a marker on it.
 */
record V4Faults(CardState.Builder card, V4Card old, V4JointFalls joint, V4Log log) {
  /**
   * V4 still counted a card as slow at this share of the outlier threshold, which was 20% by
   * default.
   */
  private static final double STILL_SLOW = 0.75;

  private static final double OUTLIER = 0.2;

  void carryOver() {
    card.addAllJointFalls(joint.measuredBy(card.getPci()));
    for (Finding finding : card.getFindingsList()) {
      card.addFaultsBuilder()
          .setFinding(finding)
          .addAllFalls(falls(finding, old, joint.heldBy(card.getPci())));
    }
    for (V4Acceptance record : old.getAcceptancesList()) {
      for (Finding finding : record.getAccepted().getFindingsList()) {
        List<Fall> falls =
            falls(finding, record.getBefore(), V4JointFalls.acceptedBy(record)).stream()
                .filter(fall -> !isOwnDrop(finding) || stillDown(fall))
                .toList();
        if (!falls.isEmpty()) {
          putBack(finding, falls, record.getAccepted().getAction());
        }
      }
    }
    putBackWhatHasNoRecord();
    List<Fault> byAge =
        ImmutableList.sortedCopyOf(
            comparingLong(fault -> fault.getFinding().getOpenedUnixMillis()), card.getFaultsList());
    card.clearFaults().addAllFaults(byAge);
  }

  private List<Fall> falls(Finding finding, V4Card source, List<Fall> jointFalls) {
    List<Fall> known =
        Topic.of(finding) != Topic.OWN
            ? jointFalls.stream()
                .filter(
                    fall ->
                        (fall.getSeries().getMethod() == METHOD_ALL_CARDS)
                            == (Topic.of(finding) == Topic.TOGETHER))
                .toList()
            : isOwnDrop(finding) ? ownFalls(finding, source) : List.of();
    return known.isEmpty() ? fromFinding(finding).stream().toList() : known;
  }

  private List<Fall> ownFalls(Finding finding, V4Card source) {
    return source.getSeriesList().stream()
        .flatMap(
            series ->
                series.getFallsList().stream()
                    .filter(fall -> fall.getConfirmed() && fall.getFault() == finding.getFault())
                    .map(
                        fall -> {
                          V4Fall levels = beforeAnyAcceptance(series.getSeries(), fall);
                          return Fall.newBuilder()
                              .setSeries(series.getSeries())
                              .setShape(
                                  fall.getFlickers()
                                      ? SHAPE_FLICKER
                                      : fall.getGradual() ? SHAPE_GRADUAL : SHAPE_STEP)
                              .setOnsetUnixMillis(fall.getOnsetUnixMillis())
                              .setConfirmedUnixMillis(
                                  Math.max(
                                      fall.getOnsetUnixMillis(), finding.getOpenedUnixMillis()))
                              .setBefore(
                                  levels.getTop() == 0 ? series.getBaseline() : levels.getBefore())
                              .setAfter(levels.getAfter())
                              .setMethodVersion(card.getMeasured().getMethodVersion())
                              .setLinkWell(fall.getLinkWell())
                              .setThrottle(fall.getThrottle())
                              .build();
                        }))
        .toList();
  }

  /** Accepting one of a series' falls scaled the others. */
  private V4Fall beforeAnyAcceptance(Series series, V4Fall fall) {
    return old.getAcceptancesList().stream()
        .flatMap(record -> record.getBefore().getSeriesList().stream())
        .filter(saved -> saved.getSeries().equals(series))
        .flatMap(saved -> saved.getFallsList().stream())
        .filter(saved -> saved.getOnsetUnixMillis() == fall.getOnsetUnixMillis())
        .findFirst()
        .orElse(fall);
  }

  /** Empty for the kinds of fault that have no falls. */
  private Optional<Fall> fromFinding(Finding finding) {
    Fall.Builder fall =
        Fall.newBuilder()
            .setOnsetUnixMillis(finding.getOnsetUnixMillis())
            .setConfirmedUnixMillis(finding.getOpenedUnixMillis())
            .setBefore(finding.getBeforeBytesPerSecond())
            .setAfter(finding.getAfterBytesPerSecond());
    return Optional.ofNullable(
            switch (finding.getKind()) {
              case FINDING_KIND_DROP, FINDING_KIND_OUTLIER ->
                  !finding.hasAfterBytesPerSecond()
                      ? null
                      : fall.setSeries(finding.getSeries())
                          .setPci(Topic.of(finding) == Topic.OWN ? "" : card.getPci())
                          .setShape(
                              finding.getKind() == FINDING_KIND_DROP
                                  ? SHAPE_STEP
                                  : SHAPE_SHORTFALL);
              case FINDING_KIND_PLACEMENT_CHANGED -> fall.setSeries(finding.getSeries());
              case FINDING_KIND_LINK_DEGRADED -> fall.setSignal(SIGNAL_LINK_CEILING);
              case FINDING_KIND_CORRUPT -> fall.setSignal(SIGNAL_INTACT);
              case FINDING_KIND_FAILING ->
                  fall.setSignal(SIGNAL_SUCCESS).setShape(SHAPE_STEP).setBefore(1);
              case FINDING_KIND_LINK_ERRORS,
                  FINDING_KIND_VANISHED,
                  FINDING_KIND_UNMEASURED,
                  FINDING_KIND_SILENT,
                  FINDING_KIND_NAME_CLASH,
                  FINDING_KIND_UNSPECIFIED,
                  UNRECOGNIZED ->
                  null;
            })
        .map(Fall.Builder::build);
  }

  /** The baseline of a series that came back has risen again. */
  private boolean stillDown(Fall fall) {
    return fall.getShape() == SHAPE_FLICKER
        || Cards.baseline(card, fall.getSeries()) < (fall.getBefore() + fall.getAfter()) / 2;
  }

  /** 0.1.0 kept no record of an acceptance, and 0.2.0 only a card's last eight. */
  private void putBackWhatHasNoRecord() {
    Action action = log.acceptOf(card);
    Finding.Builder finding =
        Finding.newBuilder()
            .setHost(card.getHost())
            .setPci(card.getPci())
            .setCause(CAUSE_UNKNOWN)
            .setOnsetUnixMillis(action.getTimeUnixMillis())
            .setOpenedUnixMillis(action.getTimeUnixMillis());
    Link link = card.getMeasured().getLink();
    if (old.getAcceptedLinkBytesPerSecond() > 0) {
      putBack(
          finding
              .clone()
              .setKind(FINDING_KIND_LINK_DEGRADED)
              .setCause(
                  link.getWidth() < link.getCapableWidth() ? CAUSE_LINK_WIDTH : CAUSE_LINK_SPEED)
              .setBeforeBytesPerSecond(Pcie.capableCeiling(link))
              .setAfterBytesPerSecond(old.getAcceptedLinkBytesPerSecond()),
          action);
      return;
    }
    Measurement pinned = Headline.of(card.getMeasured(), DIRECTION_HOST_TO_DEVICE);
    double rate = pinned.getBytesPerSecond();
    boolean slow =
        card.getPeerShortfall() >= STILL_SLOW
            || Slowness.shareOfLink(card.getMeasured(), pinned.getSeries(), rate)
                < Slowness.LEAST_RATIO_UNDER_LOAD;
    if (old.getAcceptedOutlier()
        && slow
        && rate > 0
        && card.getFaultsList().stream().noneMatch(fault -> isOwnDrop(fault.getFinding()))) {
      putBack(
          finding
              .setKind(FINDING_KIND_OUTLIER)
              .setSeries(pinned.getSeries())
              .setAfterBytesPerSecond(rate)
              .setBeforeBytesPerSecond(
                  rate / (1 - Math.min(0.9, OUTLIER * Math.max(1, card.getPeerShortfall())))),
          action);
    }
  }

  private void putBack(Finding.Builder made, Action action) {
    Finding finding =
        FindingIds.assign(made.setEvidence("It was accepted before the upgrade.").build());
    putBack(finding, fromFinding(finding).stream().toList(), action);
  }

  private void putBack(Finding accepted, List<Fall> falls, Action action) {
    Finding finding = accepted;
    Optional<Fault> same =
        card.getFaultsList().stream()
            .filter(fault -> Topic.same(fault.getFinding(), accepted))
            .findFirst();
    if (same.isPresent() && isOwnDrop(accepted)) {
      // A drop that opened later has the number of this one.
      finding =
          accepted.toBuilder()
              .setFault(
                  1
                      + card.getFaultsList().stream()
                          .mapToInt(fault -> fault.getFinding().getFault())
                          .max()
                          .orElse(0))
              .build();
    } else if (same.isPresent() && Topic.of(accepted) == Topic.OWN) {
      return;
    }
    if (same.isPresent() && Topic.of(accepted) != Topic.OWN) {
      card.setFaults(
          card.getFaultsList().indexOf(same.get()), same.get().toBuilder().addAllFalls(falls));
      finding = same.get().getFinding();
    } else {
      card.addFaultsBuilder().setFinding(finding).addAllFalls(falls);
    }
    card.addAcceptancesBuilder()
        .setAction(action)
        .setFinding(accepted)
        .setFaultId(finding.getId())
        .addAllFalls(falls)
        .setAsOfUnixMillis(
            Math.min(action.getTimeUnixMillis(), card.getLast().getTimeUnixMillis() - 1));
  }

  private static boolean isOwnDrop(Finding finding) {
    return finding.getKind() == FINDING_KIND_DROP && Topic.of(finding) == Topic.OWN;
  }
}
