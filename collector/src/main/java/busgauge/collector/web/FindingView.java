package busgauge.collector.web;

import busgauge.collector.fleet.Topic;
import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.format.PageLinks;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;

/** A finding as the pages show it. {@code subjectLink} is empty for a fleet-wide one. */
record FindingView(
    String health,
    String kind,
    String headline,
    String link,
    String subject,
    String subjectLink,
    String cause,
    String since,
    String evidence,
    String nextCheck) {
  static FindingView of(Finding finding) {
    return new FindingView(
        Vocabulary.HEALTH.word(Severity.of(finding)),
        Vocabulary.KIND.word(finding.getKind()).replace('_', ' '),
        FindingText.headline(finding),
        PageLinks.finding(finding),
        finding.getHost().isEmpty()
            ? Units.count(finding.getHosts(), "host")
            : FindingText.subject(finding),
        finding.getHost().isEmpty()
            ? ""
            : finding.getPci().isEmpty() || Topic.of(finding) != Topic.OWN
                ? PageLinks.host(finding.getHost())
                : PageLinks.card(finding.getHost(), finding.getPci()),
        FindingText.hasSuspects(finding)
            ? finding.getCulprit()
            : (Vocabulary.CAUSE.word(finding.getCause()).replace('_', ' ')
                    + " "
                    + finding.getCulprit())
                .strip(),
        FindingText.minute(finding.getOnsetUnixMillis()),
        finding.getEvidence(),
        finding.getNextCheck());
  }
}
