package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;
import java.net.URLEncoder;

/** A finding as the pages show it. {@code link} is empty where there is no one card to go to. */
record FindingView(
    String health,
    String kind,
    String subject,
    String link,
    String cause,
    String since,
    String evidence,
    String nextCheck) {
  static FindingView of(Finding finding) {
    String link =
        finding.getHost().isEmpty()
            ? "?q=" + URLEncoder.encode(finding.getCulprit(), UTF_8)
            : finding.getPci().isEmpty()
                ? ""
                : Templates.cardLink(finding.getHost(), finding.getPci());
    return new FindingView(
        Vocabulary.HEALTH.word(Severity.of(finding)),
        Vocabulary.KIND.word(finding.getKind()).replace('_', ' '),
        finding.getHost().isEmpty()
            ? Units.count(finding.getHosts(), "host")
            : FindingText.subject(finding),
        link,
        FindingText.cause(finding).replace('_', ' '),
        FindingText.minute(finding.getOnsetUnixMillis()),
        finding.getEvidence(),
        finding.getNextCheck());
  }
}
