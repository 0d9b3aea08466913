package busgauge.collector.notify;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_UPDATED;
import static java.util.stream.Collectors.joining;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.json.FindingJson;
import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.format.PageLinks;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import java.util.List;
import java.util.stream.Stream;

/** One post: {@code text} for a chat, beside the findings as objects. */
record ChatMessage(FleetSnapshot fleet, String pagesUrl) {
  private static final int MOST_TOLD = 5;
  private static final int MOST_OBJECTS = 100;
  private static final int HOSTS_NAMED = 10;

  /**
   * Slack reads three characters as markup. A space of no width keeps others from becoming a
   * mention or a link.
   */
  private static final Escaper AS_TEXT =
      Escapers.builder()
          .addEscape('&', "&amp;")
          .addEscape('<', "&lt;")
          .addEscape('>', "&gt;")
          .addEscape('@', "@\u200b")
          .addEscape(']', "]\u200b")
          .addEscape('`', "'")
          .addEscape('*', "\u2217")
          .build();

  JsonObject of(List<FindingEvent> news) {
    Stream<String> rest =
        Stream.of(
                news.stream()
                    .skip(MOST_TOLD)
                    .map(
                        event ->
                            FindingText.subject(event.getFinding())
                                + " "
                                + Vocabulary.KIND.word(event.getFinding().getKind())
                                + (event.getType() == EVENT_TYPE_CLOSED ? " closed" : ""))
                    .toList())
            .filter(names -> !names.isEmpty())
            .map(
                names ->
                    text("Also: " + Units.some(names, HOSTS_NAMED) + ".") + " " + pagesUrl + "/");
    return new JsonObject()
        .put(
            "text",
            Stream.concat(news.stream().limit(MOST_TOLD).map(this::paragraph), rest)
                .collect(joining("\n\n")))
        .put(
            "findings",
            news.stream()
                .limit(MOST_OBJECTS)
                .map(
                    event ->
                        FindingJson.of(event)
                            .put("host_names", hosts(event.getFinding()))
                            .put("url", pagesUrl + "/" + PageLinks.finding(event.getFinding())))
                .toList());
  }

  private String paragraph(FindingEvent event) {
    Finding finding = event.getFinding();
    List<String> hosts = hosts(finding);
    String where =
        hosts.size() > 1
            ? Units.count(hosts.size(), "host") + " (" + Units.some(hosts, HOSTS_NAMED) + ")"
            : FindingText.subject(finding).replaceFirst("^fleet$", "several hosts");
    String cause =
        finding.getCause() == CAUSE_UNKNOWN && !finding.hasSeries()
            ? ""
            : " Cause: " + FindingText.cause(finding) + ".";
    String page = pagesUrl + "/" + PageLinks.finding(finding);
    if (event.getType() == EVENT_TYPE_CLOSED) {
      return text(
              "Closed: "
                  + FindingText.headline(finding)
                  + " on "
                  + where
                  + "."
                  + cause
                  + " Why: "
                  + event.getReason()
                  + ".")
          + "\n"
          + page;
    }
    return text(
            (event.getType() == EVENT_TYPE_UPDATED ? "New cause: " : "")
                + FindingText.headline(finding)
                + " on "
                + where
                + ", since "
                + FindingText.minute(finding.getOnsetUnixMillis())
                + " UTC."
                + cause)
        + "\n"
        + text(finding.getEvidence())
        + "\n"
        + text("Next: " + finding.getNextCheck())
        + "\n"
        + page
        + "\nRunbook: "
        + pagesUrl
        + "/"
        + PageLinks.runbook(finding);
  }

  /** All that have its culprit, even while they are too few for a fleet-wide finding. */
  private List<String> hosts(Finding finding) {
    return Stream.concat(
            fleet.hostsOf(finding).stream(), fleet.blaming(finding).map(Finding::getHost))
        .distinct()
        .sorted()
        .toList();
  }

  private static String text(String text) {
    return AS_TEXT.escape(Table.printable(text)).replace("://", ":\u200b//");
  }
}
