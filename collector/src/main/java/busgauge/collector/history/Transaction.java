package busgauge.collector.history;

import busgauge.collector.detect.Detector;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a task of the {@link Ledger} may do. All of it commits together, or none. */
public final class Transaction {
  private final Store store;
  private final Detector detector;
  private final List<FindingEvent> events = new ArrayList<>();

  Transaction(Store store, Detector detector) {
    this.store = store;
    this.detector = detector;
  }

  public Detector detector() {
    return detector;
  }

  /** Stores and judges a run. Empty for one that was stored before. */
  public Optional<Detector.Verdict> add(Run run) {
    if (!store.insert(run)) {
      return Optional.empty();
    }
    Detector.Verdict verdict = detector.judge(run);
    record(verdict.events());
    return Optional.of(verdict);
  }

  /** Whether the card has a run of that very moment, under whatever id. */
  public boolean hasRunLike(Run run) {
    return store.hasRunAt(run.getHost(), run.getCard().getPci(), run.getTimeUnixMillis());
  }

  @CanIgnoreReturnValue
  public List<FindingEvent> record(List<FindingEvent> happened) {
    happened.forEach(store::append);
    events.addAll(happened);
    return happened;
  }

  List<FindingEvent> events() {
    return events;
  }
}
