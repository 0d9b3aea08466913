package busgauge.collector.judge.machine;

import static busgauge.state.Shape.SHAPE_SHORTFALL;
import static busgauge.state.Shape.SHAPE_STEP;
import static busgauge.state.Signal.SIGNAL_NVLINKS;
import static busgauge.state.Signal.SIGNAL_NVLINK_ERRORS;
import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static java.util.Comparator.comparing;

import busgauge.collector.fleet.Cards;
import busgauge.collector.history.Block;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.OpenFalls;
import busgauge.collector.judge.series.FallSequence;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.collector.judge.series.Shortfall;
import busgauge.format.SeriesNames;
import busgauge.state.Fall;
import busgauge.state.SeriesLevel;
import busgauge.state.Yardstick;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Optional;

/**
 * Follows the falls of a card's series that involve other cards: copies to them, its rate while all
 * transfer, and its NVLinks. The rules are those of its own series. {@link MachineRound} then tells
 * the falls of all the host's cards as a few findings.
 */
public final class JointFalls {
  /**
   * A healthy NVLink has some errors. A burst is this many, and this many times the card's usual
   * number.
   */
  private static final int FEWEST_ERRORS = 100;

  private static final int TIMES_USUAL = 10;

  private JointFalls() {}

  /** Holds each series against its own past. */
  public static void followPast(CardDraft draft) {
    if (!hasAny(draft)) {
      return;
    }
    List<Fall> known = draft.card.getJointFallsList();
    draft.card.clearJointFalls();
    boolean unsettled = false;
    for (SeriesCase series : draft.evidence().levelled()) {
      // A processor's figures say nothing of a bus.
      if (!series.id.isJoint() || draft.facts().getCard().getType() == DEVICE_TYPE_CPU) {
        continue;
      }
      FallSequence stairs = OpenFalls.follow(draft, series, known);
      stairs.falls().forEach(fall -> add(draft, fall));
      if (stairs.falls().isEmpty()) {
        known.stream()
            .filter(
                fall -> fall.getShape() == SHAPE_SHORTFALL && SeriesId.of(fall).equals(series.id))
            .forEach(draft.card::addJointFalls);
      }
      if (series.id.isRate()) {
        unsettled |= stairs.lowRuns() > 0 || stairs.falls().stream().anyMatch(Fall::getRecovering);
      } else {
        draft.unconfirmed(
            stairs.lowRuns(), "it has lost NVLinks lately, which is not confirmed yet");
      }
    }
    followErrors(
        draft, known.stream().filter(fall -> fall.getSignal() == SIGNAL_NVLINK_ERRORS).findFirst());
    if (draft.card.hasMachine()) {
      draft.card.getMachineBuilder().setUnsettled(unsettled);
    }
  }

  /** Holds each series that has not fallen against what others reach. */
  public static void followOthers(CardDraft draft) {
    if (!hasAny(draft)) {
      return;
    }
    for (SeriesLevel level : draft.card.getLevelsList()) {
      SeriesId id =
          level.getSeries().getSizeBytes() > 0
              ? SeriesId.of(level.getSeries())
              : SeriesId.of(SIGNAL_NVLINKS);
      int place =
          !id.isJoint()
              ? -1
              : Iterables.indexOf(
                  draft.card.getJointFallsList(), fall -> SeriesId.of(fall).equals(id));
      Optional<Fall> known =
          place < 0 ? Optional.empty() : Optional.of(draft.card.getJointFalls(place));
      boolean enough = level.getOfOthers() > 0;
      if (!id.isJoint()
          || draft.facts().getCard().getType() == DEVICE_TYPE_CPU
          || (known.isPresent() ? known.get().getShape() != SHAPE_SHORTFALL : !enough)) {
        continue;
      }
      SeriesCase series = draft.evidence().of(id);
      Yardstick yardstick = enough ? level.getYardstick() : known.orElseThrow().getYardstick();
      Shortfall shortfall =
          Shortfall.of(
              series,
              enough ? level.getOfOthers() : known.orElseThrow().getBefore(),
              LikePaths.tolerance(series, yardstick));
      boolean stays =
          known.filter(fall -> !draft.rejudgingOtherThan(fall.getThresholds())).isPresent();
      if (place >= 0) {
        draft.card.removeJointFalls(place);
      }
      if (stays
          ? shortfall.lasts()
          : shortfall.size() >= 1 && shortfall.proven(draft.thresholds.confirmRuns())) {
        draft.card.addJointFalls(
            place >= 0 ? place : draft.card.getJointFallsCount(),
            shortfall
                .fall()
                .setYardstick(yardstick)
                .setPci(draft.card.getPci())
                .setConfirmedUnixMillis(
                    known.map(Fall::getConfirmedUnixMillis).orElse(draft.nowMillis)));
      } else if (shortfall.size() >= 1 && id.isRate() && !series.latest().loaded()) {
        draft.card.getMachineBuilder().setUnsettled(true);
      }
    }
    List<Fall> ordered =
        ImmutableList.sortedCopyOf(
            comparing((Fall fall) -> fall.getSignal() + SeriesNames.name(fall.getSeries())),
            draft.card.getJointFallsList());
    draft.card.clearJointFalls().addAllJointFalls(ordered);
  }

  private static void followErrors(CardDraft draft, Optional<Fall> known) {
    SeriesHistory errors = draft.evidence().of(SeriesId.of(SIGNAL_NVLINK_ERRORS)).history;
    List<Sample> latest = errors.last(draft.thresholds.confirmRuns());
    if (known.isPresent()) {
      known
          .filter(fall -> latest.stream().anyMatch(run -> run.value() > fall.getBefore()))
          .ifPresent(draft.card::addJointFalls);
    } else if (!latest.isEmpty() && latest.stream().allMatch(run -> run.value() > FEWEST_ERRORS)) {
      long onsetMillis = latest.get(0).millis();
      Block usual = Block.of(errors.during(millis -> millis < onsetMillis).recent());
      double allowed = Math.max(FEWEST_ERRORS, TIMES_USUAL * usual.upper());
      if (usual.runs() >= Block.FEWEST_RUNS
          && latest.stream().allMatch(run -> run.value() > allowed)) {
        add(
            draft,
            SeriesId.of(SIGNAL_NVLINK_ERRORS)
                .fall()
                .setShape(SHAPE_STEP)
                .setOnsetUnixMillis(onsetMillis)
                .setConfirmedUnixMillis(errors.lastMillis())
                .setBefore(allowed)
                .setAfter(latest.get(latest.size() - 1).value())
                .build());
      }
    }
  }

  private static boolean hasAny(CardDraft draft) {
    return draft.card.hasMachine()
        || draft.card.getJointFallsCount() > 0
        || Cards.observed(draft.card).getLink().hasNvlinksActive()
        || draft.card.getHistory().hasNvlinkErrorTotal();
  }

  private static void add(CardDraft draft, Fall fall) {
    draft.card.addJointFalls(fall.toBuilder().setPci(draft.card.getPci()));
  }
}
