package busgauge.collector.service.json;

import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.format.SeriesNames;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingList;
import java.util.List;
import java.util.stream.Stream;

/** Findings and their events, as JSON. */
public final class FindingJson {
  private FindingJson() {}

  public static JsonObject of(FindingEvent event) {
    return fill(
            new JsonObject()
                .put("event", Vocabulary.EVENT.word(event.getType()))
                .put("time", FindingText.time(event.getTimeUnixMillis())),
            event.getFinding())
        .put("reason", event.getReason());
  }

  public static JsonObject of(Finding finding) {
    return fill(new JsonObject(), finding);
  }

  private static JsonObject fill(JsonObject json, Finding finding) {
    json.put("id", finding.getId())
        .put("host", finding.getHost())
        .put("pci", finding.getPci())
        .put("kind", Vocabulary.KIND.word(finding.getKind()))
        .put("cause", Vocabulary.CAUSE.word(finding.getCause()))
        .put("culprit", finding.getCulprit())
        .put("onset", FindingText.time(finding.getOnsetUnixMillis()))
        .put("opened", FindingText.time(finding.getOpenedUnixMillis()));
    return SeriesNames.fill(json, finding.getSeries())
        .put(
            "before_bytes_per_second",
            finding.hasBeforeBytesPerSecond(),
            Math.round(finding.getBeforeBytesPerSecond()))
        .put(
            "after_bytes_per_second",
            finding.hasAfterBytesPerSecond(),
            Math.round(finding.getAfterBytesPerSecond()))
        .put("follows", Vocabulary.FOLLOWS.word(finding.getFollows()))
        .put("hosts", finding.getHosts() > 0, finding.getHosts())
        .put("evidence", finding.getEvidence())
        .put("next_check", finding.getNextCheck())
        .put("headline", FindingText.headline(finding))
        .put("fault", finding.getFault())
        .put("recovering", finding.getRecovering())
        .put("pooled", finding.getPooledHostsCount() > 0);
  }

  /** The open ones and then the closed, each with when and why it closed. */
  public static List<JsonObject> of(FindingList findings) {
    return Stream.concat(
            findings.getOpenList().stream()
                .map(finding -> of(finding).put("closed", null).put("reason", null)),
            findings.getClosedList().stream()
                .map(
                    closing ->
                        of(closing.getFinding())
                            .put("closed", FindingText.time(closing.getTimeUnixMillis()))
                            .put("reason", closing.getReason())))
        .toList();
  }
}
