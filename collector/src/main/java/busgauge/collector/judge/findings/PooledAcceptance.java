package busgauge.collector.judge.findings;

import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.series.HostPool;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.FleetFaultOrBuilder;
import busgauge.state.PooledCard;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says whether an operator's marker still covers a pooled fall. */
final class PooledAcceptance {
  private PooledAcceptance() {}

  /**
   * It does until the same hosts fall together again. An accepted culprit may reach any number of
   * hosts, but a fall with no known cause on as many other hosts as make a pool is news.
   */
  static boolean hides(FleetFaultOrBuilder fault, SubjectKey culprit, Thresholds thresholds) {
    if (fault.getAcceptancesCount() == 0) {
      return false;
    }
    Map<String, Double> accepted = new HashMap<>();
    fault.getAcceptancesList().stream()
        .flatMap(marker -> marker.getPooledList().stream())
        .forEach(card -> accepted.put(card.getHost(), card.getAfter()));
    List<PooledCard> known =
        fault.getPooled().getCardsList().stream()
            .filter(card -> accepted.containsKey(card.getHost()))
            .map(
                card ->
                    card.toBuilder().setBefore(accepted.getOrDefault(card.getHost(), 0.0)).build())
            .toList();
    return !new HostPool(known).fellBy(thresholds.pooled())
        && (!culprit.part().isEmpty()
            || fault.getPooled().getCardsCount() - known.size() < HostPool.FEWEST_HOSTS);
  }
}
