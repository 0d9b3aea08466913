package busgauge.words;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;

import busgauge.console.JsonObject;
import busgauge.console.Table;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Series;
import java.time.Instant;

/** How findings are shown. */
public final class FindingText {
  private FindingText() {}

  /** The card, the host or the whole fleet. */
  public static String subject(Finding finding) {
    return finding.getHost().isEmpty()
        ? "fleet"
        : (finding.getHost() + " " + finding.getPci()).strip();
  }

  /** Such as {@code driver 575.51.03}. */
  public static String cause(Finding finding) {
    return (Vocabulary.CAUSE.word(finding.getCause()) + " " + finding.getCulprit()).strip();
  }

  public static String line(FindingEvent event) {
    Finding finding = event.getFinding();
    return Table.printable(
        Vocabulary.EVENT.word(event.getType())
            + " "
            + subject(finding)
            + " "
            + Vocabulary.KIND.word(finding.getKind())
            + ", cause "
            + cause(finding)
            + ": "
            + (event.getType() == EVENT_TYPE_CLOSED ? event.getReason() : finding.getEvidence()));
  }

  public static String time(long unixMillis) {
    return Instant.ofEpochMilli(unixMillis).toString();
  }

  public static JsonObject json(FindingEvent event) {
    return fill(
            new JsonObject()
                .put("event", Vocabulary.EVENT.word(event.getType()))
                .put("time", time(event.getTimeUnixMillis())),
            event.getFinding())
        .put("reason", event.getReason());
  }

  public static JsonObject json(Finding finding) {
    return fill(new JsonObject(), finding);
  }

  private static JsonObject fill(JsonObject json, Finding finding) {
    Series series = finding.getSeries();
    return json.put("host", finding.getHost())
        .put("pci", finding.getPci())
        .put("kind", Vocabulary.KIND.word(finding.getKind()))
        .put("cause", Vocabulary.CAUSE.word(finding.getCause()))
        .put("culprit", finding.getCulprit())
        .put("onset", time(finding.getOnsetUnixMillis()))
        .put("opened", time(finding.getOpenedUnixMillis()))
        .put("method", Vocabulary.METHOD.word(series.getMethod()))
        .put("memory_flag", Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag()))
        .put("direction", Vocabulary.DIRECTION.word(series.getDirection()))
        .put("size_bytes", finding.hasSeries(), series.getSizeBytes())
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
        .put("next_check", finding.getNextCheck());
  }
}
