package busgauge.collector.history;

import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_HOST_MEMCPY;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;

import busgauge.model.Bound;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.model.Slowness;
import busgauge.model.Throttle;
import busgauge.v1.Conditions;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;

/**
 * Works out what was going on during a run, from what it reports and from how its host used to be.
 */
final class RunCircumstances {
  /** Pinned transfers below this share of their usual level are slow. */
  private static final double PINNED_SLOW_RATIO = 0.9;

  private final Run run;
  private final HostTroubles siblings;
  private final int ofHost;
  private final int ofCard;

  RunCircumstances(Run run, CardHistory before, HostTroubles siblings) {
    this.run = run;
    this.siblings = siblings;
    double pinned = 1;
    double memcpy = Double.NaN;
    for (Measurement row : run.getMeasurementsList()) {
      if (row.hasBytesPerSecond() && SeriesKeys.isPinned(row.getSeries())) {
        double ratio = ratio(row, before);
        pinned = ratio < pinned ? ratio : pinned;
      } else if (row.hasBytesPerSecond() && row.getSeries().getMethod() == METHOD_HOST_MEMCPY) {
        memcpy = ratio(row, before);
      }
    }
    Conditions conditions = run.getConditions();
    boolean slowMemory = pinned < 1 - Block.NEAR && Slowness.memoryWasSlow(memcpy, pinned);
    ofHost =
        bit(Circumstance.HOST_BUSY, Slowness.hostWasBusy(conditions, slowMemory))
            | bit(Circumstance.OTHER_CARDS_ACTIVE, conditions.getOtherCardsActive() > 0)
            | bit(Circumstance.SLOW_MEMORY, slowMemory)
            | bit(Circumstance.MEMORY_TIMED, !Double.isNaN(memcpy))
            | bit(Circumstance.PINNED_SLOW, pinned < PINNED_SLOW_RATIO);
    // A job that computes holds its card at the power cap. That is normal, and slows no transfer.
    boolean throttled =
        Throttle.in(conditions.getThrottle()).stream()
            .anyMatch(reason -> reason != Throttle.POWER_CAP || !conditions.getBesideJob());
    ofCard =
        bit(Circumstance.THROTTLED, throttled)
            | bit(Circumstance.BESIDE_JOB, conditions.getBesideJob());
  }

  /** Those that bear on one figure. The host's load does not slow what stays on the cards. */
  int of(Measurement row) {
    Series series = row.getSeries();
    String own = run.getCard().getPci();
    if (series.getMethod() == METHOD_PEER_COPY) {
      boolean slotAtFault =
          run.getLink().getNvlinksActive() == 0
              && (Pcie.degraded(run.getLink())
                  || siblings.atFault().contains(own)
                  || siblings.atFault().contains(series.getPeerPci()));
      return ofCard
          | bit(Circumstance.SLOT_AT_FAULT, slotAtFault)
          | (row.getPeerPath() == PEER_PATH_DIRECT ? 0 : ofHost | Circumstance.THROUGH_HOST.bit());
    }
    return ofCard
        | (Bound.of(run.getCard(), series, row.getPlacement()) == Bound.CARD ? 0 : ofHost)
        | bit(
            Circumstance.SIBLING_AT_FAULT,
            series.getMethod() == METHOD_ALL_CARDS
                && siblings.atFault().stream().anyMatch(pci -> !pci.equals(own)));
  }

  /** The figure over its series' usual level; NaN where that has none. */
  private static double ratio(Measurement row, CardHistory before) {
    return row.getBytesPerSecond() / before.series(SeriesId.of(row.getSeries())).usual();
  }

  private static int bit(Circumstance circumstance, boolean holds) {
    return holds ? circumstance.bit() : 0;
  }
}
