package busgauge.collector.detect.machine;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.model.Fact;
import busgauge.model.Quantiles;
import busgauge.model.SeriesKeys;
import busgauge.model.WholeMachine;
import busgauge.state.Course;
import busgauge.state.MachineState;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.util.Collections;
import java.util.List;

/**
 * Keeps a run's figures of the whole machine for {@link MachineRound}, and follows the card's
 * NVLinks.
 */
public final class MachineRule implements Rule {
  /**
   * A healthy link has some errors. A burst is this many, and this many times the card's usual
   * number.
   */
  private static final int FEWEST_ERRORS = 100;

  private static final int TIMES_USUAL = 10;
  private static final double USUAL_WEIGHT = 0.1;

  @Override
  public void apply(Review review, Run run) {
    if (run.getStatus() != RUN_STATUS_MEASURED) {
      return;
    }
    List<Measurement> figures =
        WholeMachine.figures(run).stream()
            .filter(row -> SeriesKeys.known(row.getSeries()))
            .toList();
    if (!figures.isEmpty()) {
      review
          .card
          .getMachineBuilder()
          .clearFigures()
          .addAllFigures(figures)
          .setUnixMillis(review.nowMillis)
          // A processor's figures say nothing of a bus.
          .setWaiting(run.getCard().getType() != DEVICE_TYPE_CPU);
    }
    if (run.getLink().hasNvlinksActive()) {
      countLinks(review, run);
    }
    if (run.getLink().hasNvlinkErrors()) {
      countErrors(review, run.getLink().getNvlinkErrors());
    }
  }

  @Override
  public boolean wantsAnotherRun(Review review) {
    return review.card.getLast().getLink().hasNvlinksActive()
        && review.unconfirmed(review.card.getMachine().getNvlinks().getLow().getBadRuns());
  }

  private static void countLinks(Review review, Run run) {
    int active = run.getLink().getNvlinksActive();
    Course.Builder links = review.card.getMachineBuilder().getNvlinksBuilder();
    double usual = links.getUsual();
    Courses.take(links, active, true);
    List<Integer> siblings =
        review.fleet.cardsOf(run.getHost()).stream()
            .filter(
                other ->
                    !other.getPci().equals(review.card.getPci())
                        && !other.getVacated()
                        && !Fact.CARD.changed(other.getMeasured(), run))
            .map(other -> other.getMeasured().getLink().getNvlinksActive())
            .toList();
    // A card with no link up may simply have no bridge, unless all of several others have theirs.
    double common =
        siblings.size() < (active == 0 ? 3 : 1)
            ? 0
            : active == 0 ? Collections.min(siblings) : Math.floor(Quantiles.median(siblings));
    var unused =
        Courses.count(
            review, links, Courses.missed(active, usual, 0), Courses.missed(active, common, 0));
  }

  private static void countErrors(Review review, long total) {
    MachineState.Builder machine = review.card.getMachineBuilder();
    // A reload of the driver resets the counters.
    if (machine.hasNvlinkErrorTotal() && total >= machine.getNvlinkErrorTotal()) {
      Course.Builder errors = machine.getNvlinkErrorsBuilder();
      long count = total - machine.getNvlinkErrorTotal();
      double allowed = Math.max(FEWEST_ERRORS, TIMES_USUAL * errors.getUsual());
      boolean burst = errors.getRuns() >= review.thresholds.confirmRuns() && count > allowed;
      errors.setLatest((double) count).setRuns(errors.getRuns() + 1);
      if (!burst) {
        errors.setUsual(
            errors.getUsual()
                + Math.max(USUAL_WEIGHT, 1.0 / errors.getRuns())
                    * ((double) count - errors.getUsual()));
      }
      var unused = Courses.count(review, errors, burst ? allowed : 0, 0);
    }
    machine.setNvlinkErrorTotal(total);
  }
}
