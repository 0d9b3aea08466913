package busgauge.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.v1.Finding;
import java.net.URLEncoder;

/**
 * The addresses of a collector's pages. They are relative, so that they hold behind a proxy's
 * prefix.
 */
public final class PageLinks {
  private PageLinks() {}

  public static String card(String host, String pci) {
    return "card?host=" + encode(host) + "&pci=" + encode(pci);
  }

  public static String host(String name) {
    return "host?name=" + encode(name);
  }

  public static String finding(Finding finding) {
    return "finding?id=" + finding.getId();
  }

  /** The section of the alert that the finding raises. */
  public static String runbook(Finding finding) {
    return "runbook#busgauge"
        + (!finding.getCulprit().isEmpty()
            ? "sharedcause"
            : switch (finding.getKind()) {
              case FINDING_KIND_DROP,
                  FINDING_KIND_OUTLIER,
                  FINDING_KIND_UNSPECIFIED,
                  UNRECOGNIZED ->
                  "bandwidthlow";
              case FINDING_KIND_LINK_DEGRADED -> "linkdegraded";
              case FINDING_KIND_LINK_ERRORS -> "linkerrors";
              case FINDING_KIND_CORRUPT -> "corruptdata";
              case FINDING_KIND_PLACEMENT_CHANGED -> "placementchanged";
              case FINDING_KIND_VANISHED -> "cardvanished";
              case FINDING_KIND_FAILING -> "cardfailing";
              case FINDING_KIND_UNMEASURED -> "cardunmeasured";
              case FINDING_KIND_SILENT -> "agentsilent";
              case FINDING_KIND_NAME_CLASH -> "nameclash";
            });
  }

  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
