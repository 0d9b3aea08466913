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
import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One post: {@code text} for a chat, beside the findings as objects. */
record ChatMessage(FleetSnapshot fleet, String pagesUrl) {
  private static final int MOST_TOLD = 5;
  private static final int MOST_OBJECTS = 100;
  private static final int HOSTS_NAMED = 10;

  /** In characters. Discord takes 2,000, and Slack and Mattermost more. */
  private static final int LONGEST_TEXT = 2000;

  private static final int LONGEST_SENTENCE = 450;

  /** Mattermost refuses a post of more than 300 KB. */
  private static final int MOST_OBJECT_CHARACTERS = 90_000;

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
    String text =
        IntStream.iterate(Math.min(MOST_TOLD, news.size()), told -> told >= 0, told -> told - 1)
            .mapToObj(told -> text(news, told))
            .filter(whole -> whole.length() <= LONGEST_TEXT)
            .findFirst()
            .orElse("");
    List<JsonObject> objects = new ArrayList<>();
    int characters = 0;
    for (FindingEvent event : Iterables.limit(news, MOST_OBJECTS)) {
      JsonObject object =
          FindingJson.of(event)
              .put("host_names", hosts(event.getFinding()))
              .put("url", page(event));
      characters += object.toString().length();
      if (characters > MOST_OBJECT_CHARACTERS && !objects.isEmpty()) {
        break;
      }
      objects.add(object);
    }
    return new JsonObject().put("text", text).put("findings", objects);
  }

  /** Only links, with no text that anybody chose. */
  JsonObject bare(List<FindingEvent> news) {
    return new JsonObject()
        .put(
            "text",
            "The chat refused the news of "
                + Units.count(news.size(), "finding")
                + ". See "
                + news.stream().limit(MOST_TOLD).map(this::page).collect(joining(" "))
                + (news.size() > MOST_TOLD ? " and " + pagesUrl + "/" : ""))
        .put("findings", List.of());
  }

  /** Tells the first few, and names the rest. */
  private String text(List<FindingEvent> news, int told) {
    List<String> rest =
        news.stream()
            .skip(told)
            .map(
                event ->
                    FindingText.subject(event.getFinding())
                        + " "
                        + Vocabulary.KIND.word(event.getFinding().getKind())
                        + (event.getType() == EVENT_TYPE_CLOSED ? " closed" : ""))
            .toList();
    return Stream.concat(
            news.stream().limit(told).map(this::paragraph),
            rest.isEmpty()
                ? Stream.empty()
                : Stream.of(
                    text("Also: " + Units.some(rest, HOSTS_NAMED) + ".") + " " + pagesUrl + "/"))
        .collect(joining("\n\n"));
  }

  private String page(FindingEvent event) {
    return pagesUrl + "/" + PageLinks.finding(event.getFinding());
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
    String page = page(event);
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
            (event.getType() != EVENT_TYPE_UPDATED
                    ? ""
                    : event.getReason().isEmpty() ? "New cause: " : "Spreading: ")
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
    return Ascii.truncate(
        AS_TEXT.escape(Table.printable(text)).replace("://", ":\u200b//"), LONGEST_SENTENCE, "...");
  }
}
