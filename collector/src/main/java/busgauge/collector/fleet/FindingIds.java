package busgauge.collector.fleet;

import static busgauge.v1.Cause.CAUSE_PEER_LINK;
import static busgauge.v1.Cause.CAUSE_SHARED_UPLINK;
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
    if (!finding.getId().isEmpty()) {
      return finding;
    }
    SubjectKey owner = SubjectKey.owner(finding);
    String identity =
        String.join(
            "\0",
            owner.kind().name(),
            owner.name(),
            owner.part(),
            finding.getKindValue()
                + (finding.getCause() == CAUSE_SHARED_UPLINK
                        || finding.getCause() == CAUSE_PEER_LINK
                    ? " " + finding.getCauseValue()
                    : ""),
            String.valueOf(finding.getOpenedUnixMillis()));
    return finding.toBuilder()
        .setId(Hashing.sha256().hashString(identity, UTF_8).toString().substring(0, DIGITS))
        .build();
  }
}
