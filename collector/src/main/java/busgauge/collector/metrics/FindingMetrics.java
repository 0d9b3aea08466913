package busgauge.collector.metrics;

import busgauge.exposition.LabelSet;
import busgauge.exposition.Metric;
import busgauge.exposition.Samples;
import busgauge.format.FindingText;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;
import java.util.Map;

/**
 * The samples that open findings give. Figures are values and never labels, so they start no new
 * series or alert.
 */
final class FindingMetrics {
  private FindingMetrics() {}

  static void addOwn(Finding finding, String cardName, Map<String, String> site, Samples samples) {
    LabelSet labels = where(finding).and("card", cardName);
    // A further fault of the card is a series, and so an alert, of its own.
    labels =
        (finding.getFault() > 0 ? labels.and("fault", String.valueOf(finding.getFault())) : labels)
            .andSite(site);
    samples.add(Metric.FINDING_OPEN, labels, 1);
    describe(finding, labels, site, samples);
  }

  static void addFleetWide(Finding finding, Samples samples) {
    samples.add(Metric.FLEET_FINDING_HOSTS, blame(finding), finding.getHosts());
    if (finding.getPooledHostsCount() > 0) {
      addOwn(finding, "", Map.of(), samples);
      finding
          .getPooledHostsList()
          .forEach(
              host -> samples.add(Metric.POOLED_FINDING_HOST, blame(finding).and("host", host), 1));
    } else {
      describe(finding, where(finding), Map.of(), samples);
    }
  }

  private static void describe(
      Finding finding, LabelSet labels, Map<String, String> site, Samples samples) {
    samples.add(
        Metric.FINDING_INFO,
        labels.and(
            "id",
            finding.getId(),
            "what",
            FindingText.what(finding),
            "next_check",
            finding.getNextCheck()),
        1);
    LabelSet id = LabelSet.of("id", finding.getId()).andSite(site);
    samples.add(Metric.FINDING_ONSET_TIMESTAMP_SECONDS, id, finding.getOnsetUnixMillis() / 1e3);
    if (finding.hasAfterBytesPerSecond()) {
      samples.add(
          Metric.FINDING_BEFORE_BYTES_PER_SECOND, id, Math.rint(finding.getBeforeBytesPerSecond()));
      samples.add(
          Metric.FINDING_AFTER_BYTES_PER_SECOND, id, Math.rint(finding.getAfterBytesPerSecond()));
    }
  }

  private static LabelSet where(Finding finding) {
    return blame(finding).and("host", finding.getHost(), "pci", finding.getPci());
  }

  private static LabelSet blame(Finding finding) {
    return LabelSet.of(
        "kind",
        Vocabulary.KIND.word(finding.getKind()),
        "cause",
        Vocabulary.CAUSE.word(finding.getCause()),
        "culprit",
        finding.getCulprit());
  }
}
