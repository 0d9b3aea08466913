package busgauge.collector.service;

import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_NAME_CLASH;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_SILENT;
import static busgauge.v1.Health.HEALTH_CRITICAL;
import static busgauge.v1.Health.HEALTH_NOTICE;
import static busgauge.v1.Health.HEALTH_OK;
import static busgauge.v1.Health.HEALTH_PENDING;
import static busgauge.v1.Health.HEALTH_WARNING;
import static java.util.Comparator.comparing;

import busgauge.model.Vocabulary;
import busgauge.v1.CardStatus;
import busgauge.v1.Finding;
import busgauge.v1.Health;
import busgauge.v1.HostStatus;
import com.google.common.collect.Lists;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** How bad findings are. The alert rules give the same severities. */
public final class Severity {
  private Severity() {}

  public static Health of(Finding finding) {
    return switch (finding.getKind()) {
      case FINDING_KIND_CORRUPT, FINDING_KIND_VANISHED -> HEALTH_CRITICAL;
      case FINDING_KIND_PLACEMENT_CHANGED, FINDING_KIND_UNMEASURED -> HEALTH_NOTICE;
      case FINDING_KIND_DROP,
          FINDING_KIND_OUTLIER,
          FINDING_KIND_LINK_DEGRADED,
          FINDING_KIND_LINK_ERRORS,
          FINDING_KIND_FAILING,
          FINDING_KIND_SILENT,
          FINDING_KIND_NAME_CLASH,
          FINDING_KIND_UNSPECIFIED,
          UNRECOGNIZED ->
          HEALTH_WARNING;
    };
  }

  /** The worst of them, or {@code otherwise} where there are none. */
  public static Health worst(List<Finding> findings, Health otherwise) {
    return findings.isEmpty()
        ? otherwise
        : Collections.max(Lists.transform(findings, Severity::of));
  }

  /** Of a card and its host together. The empty card stands for a host that has none. */
  public static Health of(HostStatus host, CardStatus card) {
    return worst(Findings.of(host, card), card.hasCard() ? card.getHealth() : host.getHealth());
  }

  static List<Finding> worstFirst(Stream<Finding> findings) {
    return findings.sorted(comparing((Finding finding) -> of(finding)).reversed()).toList();
  }

  /** The one word that every command and page shows: its health, or paused, off or accepted. */
  public static String state(HostStatus host, CardStatus card) {
    return state(host, of(host, card), card.getAcceptedCount() > 0);
  }

  /** The same for a whole host. */
  public static String state(HostStatus host) {
    return state(
        host,
        host.getHealth(),
        host.getCardsList().stream().anyMatch(card -> card.getAcceptedCount() > 0));
  }

  private static String state(HostStatus host, Health health, boolean accepted) {
    if (host.getAbsence().hasPause()) {
      return "paused";
    }
    if (health.compareTo(HEALTH_PENDING) <= 0 && host.hasAbsence()) {
      return "off";
    }
    return health == HEALTH_OK && accepted ? "accepted" : Vocabulary.HEALTH.word(health);
  }
}
