package busgauge.agent.explore;

import static java.util.Comparator.comparingDouble;

import busgauge.model.Quantiles;
import busgauge.probe.Phases;
import busgauge.probe.Step;
import busgauge.v1.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * An approach with its times, in seconds.
 *
 * @param round one upload, computation and download with buffers that exist already
 * @param hostAccess the part of it in which the host writes and reads the data
 * @param firstUse the same with making the buffers
 */
public record TimedApproach(
    Approach approach, double round, double hostAccess, double firstUse, Placement placement) {
  /** Memory that is uncached, or on the card, is slower for the host by far more than this. */
  private static final double REALLY_SLOWER = 1.5;

  /**
   * Fastest round first. The host's own access is often most of a round, and its noise would decide
   * the order, so it counts as the same for all unless an approach's memory is really slower.
   */
  public static List<TimedApproach> rank(Map<Approach, Phases> timings) {
    double usual =
        Quantiles.median(timings.values().stream().map(TimedApproach::hostAccess).toList());
    List<TimedApproach> ranked = new ArrayList<>();
    timings.forEach(
        (approach, phases) -> {
          double own = hostAccess(phases);
          double counted = own > REALLY_SLOWER * usual ? own : usual;
          double round =
              phases.getStepsList().stream().mapToDouble(Step::getSeconds).sum() - own + counted;
          ranked.add(
              new TimedApproach(
                  approach,
                  round,
                  counted,
                  round + phases.getSetupSeconds(),
                  phases.getInputPlacement()));
        });
    ranked.sort(comparingDouble(TimedApproach::round));
    return ranked;
  }

  private static double hostAccess(Phases phases) {
    return phases.getStepsList().stream()
        .filter(step -> step.getName().equals("host_access"))
        .mapToDouble(Step::getSeconds)
        .sum();
  }
}
