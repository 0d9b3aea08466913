package busgauge.collector.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.v1.Finding;
import com.google.common.hash.Hashing;

/**
 * Gives findings their ids. An id follows from what a finding is about and when it opened, so every
 * collector and every replay of the same runs gives the same one.
 */
public final class FindingIds {
  private static final int DIGITS = 12;

  private FindingIds() {}

  /** Leaves an id that it has already. Those that 0.1.0 stored have none. */
  public static Finding assign(Finding finding) {
    return finding.getId().isEmpty() ? withId(finding, "") : finding;
  }

  /** Gives it the id of a finding that opens at its opening time. */
  public static Finding forNew(Finding finding) {
    return withId(
        finding,
        finding.getHost().isEmpty() || (Topic.of(finding) == Topic.OWN && finding.getFault() == 0)
            ? ""
            : " " + Topic.slot(finding));
  }

  private static Finding withId(Finding finding, String amongOthers) {
    SubjectKey owner = SubjectKey.owner(finding);
    String identity =
        String.join(
            "\0",
            owner.kind().name(),
            owner.name(),
            owner.part(),
            finding.getKindValue() + amongOthers,
            String.valueOf(finding.getOpenedUnixMillis()));
    return finding.toBuilder()
        .setId(Hashing.sha256().hashString(identity, UTF_8).toString().substring(0, DIGITS))
        .build();
  }

  /** What stays the same in a finding from its opening to its closing. */
  public static Finding identity(Finding finding) {
    return Finding.newBuilder()
        .setId(finding.getId())
        .setKind(finding.getKind())
        .setOnsetUnixMillis(finding.getOnsetUnixMillis())
        .setOpenedUnixMillis(finding.getOpenedUnixMillis())
        .build();
  }
}
