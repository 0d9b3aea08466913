package busgauge.format;

import static busgauge.v1.Cause.CAUSE_EXPECTATION;
import static busgauge.v1.Cause.CAUSE_PEER_LINK;
import static busgauge.v1.Cause.CAUSE_THROTTLE;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_NAME_CLASH;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;
import static busgauge.v1.FindingKind.FINDING_KIND_SILENT;
import static busgauge.v1.FindingKind.FINDING_KIND_UNMEASURED;
import static busgauge.v1.FindingKind.FINDING_KIND_UNSPECIFIED;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;

import busgauge.model.Fact;
import busgauge.model.HostLoad;
import busgauge.model.Vocabulary;
import busgauge.v1.Cause;
import busgauge.v1.Conditions;
import busgauge.v1.FactChange;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingOrBuilder;
import busgauge.v1.Run;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;

/** How findings are shown. */
public final class FindingText {
  private static final DateTimeFormatter MINUTE =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm").withZone(ZoneOffset.UTC);

  private FindingText() {}

  /** The card, the host or the whole fleet. */
  public static String subject(Finding finding) {
    return finding.getHost().isEmpty()
        ? "fleet"
        : (finding.getHost() + " " + finding.getPci()).strip();
  }

  /** Such as {@code driver 575.51.03}, or {@code driver 575.51.03 or kernel 6.8.0}. */
  public static String cause(Finding finding) {
    return hasSuspects(finding)
        ? finding.getCulprit()
        : (Vocabulary.CAUSE.word(finding.getCause()) + " " + finding.getCulprit()).strip();
  }

  /** The culprit of a fall that came with several changes which cannot be told apart. */
  public static String suspects(List<String> changes) {
    return String.join(" or ", changes);
  }

  /** The changes that such a culprit names. */
  public static List<String> suspects(Finding finding) {
    return List.of(finding.getCulprit().split(" or ", -1));
  }

  public static boolean hasSuspects(FindingOrBuilder finding) {
    return finding.getCause() == CAUSE_UNKNOWN && !finding.getCulprit().isEmpty();
  }

  /** The culprit in a sentence, such as {@code IOMMU mode translated}. */
  public static String culprit(Finding finding) {
    return (hasSuspects(finding) ? "" : noun(finding.getCause()) + " ") + finding.getCulprit();
  }

  public static String line(FindingEvent event) {
    return line(event, " " + subject(event.getFinding()));
  }

  public static String withoutSubject(FindingEvent event) {
    return line(event, "");
  }

  private static String line(FindingEvent event, String subject) {
    Finding finding = event.getFinding();
    return Table.printable(
        Vocabulary.EVENT.word(event.getType())
            + subject
            + " "
            + Vocabulary.KIND.word(finding.getKind())
            + ", cause "
            + cause(finding)
            + ": "
            + (event.getType() == EVENT_TYPE_CLOSED ? event.getReason() : finding.getEvidence()));
  }

  public static String change(FactChange change) {
    return change.getFact() + " " + change.getFrom() + " -> " + change.getTo();
  }

  /** In UTC, for people. */
  public static String minute(long unixMillis) {
    return MINUTE.format(Instant.ofEpochMilli(unixMillis));
  }

  public static String time(long unixMillis) {
    return Instant.ofEpochMilli(unixMillis).toString();
  }

  /** Why a run gave no figures, in brackets after a space; empty where it does not say. */
  public static String detail(Run run) {
    return run.getDetail().isEmpty() ? "" : " (" + run.getDetail() + ")";
  }

  /** What else was going on that can lower a run's figures, a clause each. */
  public static List<String> disturbances(Conditions conditions) {
    List<String> clauses = new ArrayList<>();
    if (HostLoad.busy(conditions)) {
      clauses.add(
          "other work used "
              + Units.percent(conditions.getHostLoadRatio())
              + " of the host's processors");
    }
    if (conditions.getOtherCardsActive() > 0) {
      clauses.add(Units.count(conditions.getOtherCardsActive(), "other card") + " moved data");
    }
    return clauses;
  }

  /** What a cause's culprit is, in a sentence. */
  public static String noun(Cause cause) {
    return cause == CAUSE_THROTTLE
        ? "throttle reason"
        : Fact.blamedAs(cause).map(Fact::noun).orElse(Vocabulary.CAUSE.word(cause));
  }

  /** Such as {@code drop (driver 575.51.03)}. */
  public static String brief(Finding finding) {
    return Vocabulary.KIND.word(finding.getKind()) + " (" + cause(finding) + ")";
  }

  /** Such as {@code 3h20m ago}; zero is never. */
  public static String ago(long unixMillis, long nowMillis) {
    return unixMillis == 0
        ? "never"
        : Units.duration(Duration.ofSeconds(Math.max(1, (nowMillis - unixMillis) / 1000))) + " ago";
  }

  /**
   * A few words that stay the same while the figures change. Where it has figures, a percentage
   * follows them.
   */
  public static String what(Finding finding) {
    if (finding.getCause() == CAUSE_EXPECTATION) {
      return "The host misses its declared standard";
    }
    if (finding.getCause() == CAUSE_PEER_LINK && !finding.hasAfterBytesPerSecond()) {
      return "A link between cards is down, staged or counting errors";
    }
    return switch (finding.getKind()) {
      case FINDING_KIND_DROP -> SeriesNames.heading(finding.getSeries()) + " fell";
      case FINDING_KIND_OUTLIER -> SeriesNames.heading(finding.getSeries()) + " fall short by";
      case FINDING_KIND_LINK_DEGRADED -> "The PCIe link's ceiling fell";
      case FINDING_KIND_LINK_ERRORS -> "The PCIe link counts errors";
      case FINDING_KIND_CORRUPT -> "A transfer delivered wrong bytes";
      case FINDING_KIND_PLACEMENT_CHANGED -> "A kind of buffer now lives elsewhere";
      case FINDING_KIND_VANISHED -> "A card has vanished";
      case FINDING_KIND_FAILING -> "Measurements keep failing";
      case FINDING_KIND_UNMEASURED -> "A card has long gone unmeasured";
      case FINDING_KIND_SILENT -> "The agent is silent";
      case FINDING_KIND_NAME_CLASH -> "Two machines report under one name";
      case FINDING_KIND_UNSPECIFIED, UNRECOGNIZED -> "Something is wrong";
    };
  }

  /** Such as {@code Pinned downloads fell 14%}. */
  public static String headline(Finding finding) {
    return what(finding)
        + (finding.hasAfterBytesPerSecond()
            ? " "
                + Units.percent(
                    1 - finding.getAfterBytesPerSecond() / finding.getBeforeBytesPerSecond())
            : "");
  }
}
