package busgauge.collector.store;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.detect.Detector;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a task of the {@link Ledger} may do. All of it commits together, or none. */
public final class Transaction {
  private final Store store;
  private final Detector detector;
  private final long nowMillis;
  private final List<FindingEvent> events = new ArrayList<>();
  private final List<Run> measured = new ArrayList<>();
  private final Set<String> validSecrets = new HashSet<>();

  Transaction(Store store, Detector detector, long nowMillis) {
    this.store = store;
    this.detector = detector;
    this.nowMillis = nowMillis;
  }

  public Detector detector() {
    return detector;
  }

  public long nowMillis() {
    return nowMillis;
  }

  /** For changing them. */
  public Credentials credentials() {
    validSecrets.clear();
    return store.credentials();
  }

  /** A stream may outlive the credential that it began with. */
  public boolean stillValid(String sha256) {
    if (!validSecrets.contains(sha256)
        && store
            .credentials()
            .find(sha256)
            .filter(found -> found.getRevokedUnixMillis() == 0)
            .isPresent()) {
      validSecrets.add(sha256);
    }
    return validSecrets.contains(sha256);
  }

  /** False for a run whose id is stored already. */
  @CanIgnoreReturnValue
  public boolean store(Run run) {
    boolean added = store.insert(run, nowMillis);
    if (added && run.getStatus() == RUN_STATUS_MEASURED) {
      measured.add(run);
    }
    return added;
  }

  @CanIgnoreReturnValue
  public Detector.Verdict judge(Run run) {
    Detector.Verdict verdict = detector.judge(run);
    record(verdict.events());
    return verdict;
  }

  /** Whether the card has or had a run of that very moment, under whatever id. */
  public boolean knowsRunLike(Run run) {
    long time = run.getTimeUnixMillis();
    String pci = run.getCard().getPci();
    return !store.runs().latest(new Timeline.Filter(run.getHost(), pci, time, time), 1).isEmpty()
        || store
            .summaries()
            .latest(Expiry.dayOf(run.getHost(), pci, time), Integer.MAX_VALUE)
            .stream()
            .anyMatch(summary -> Summaries.covers(summary, time));
  }

  /** Replaces some expired runs with summaries, and returns whether there may be more. */
  boolean expire(Duration keep) {
    return Expiry.step(store, nowMillis - keep.toMillis());
  }

  @CanIgnoreReturnValue
  public List<FindingEvent> record(List<FindingEvent> happened) {
    events.addAll(happened);
    return happened;
  }

  List<FindingEvent> finish(long revision) {
    store.setups().note(measured);
    store.append(revision, events);
    return events;
  }
}
