package busgauge.collector.ledger;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.judge.Judge;
import busgauge.collector.judge.decisions.Departures;
import busgauge.collector.judge.decisions.Renaming;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.store.Arrival;
import busgauge.collector.store.Credentials;
import busgauge.collector.store.Expiry;
import busgauge.collector.store.Store;
import busgauge.state.Decision;
import busgauge.state.Subject;
import busgauge.v1.Action;
import busgauge.v1.ActionResult;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a task of the {@link Ledger} may do. All of it commits together, or none. */
public final class Transaction {
  private static final int ARCHIVED_A_STEP = 1000;

  private final Store store;
  private final Judge judge;
  private final long revision;
  private final long nowMillis;
  private final List<FindingEvent> events = new ArrayList<>();
  private final List<Run> measured = new ArrayList<>();
  private final Set<String> validSecrets = new HashSet<>();

  private final Set<String> labelNames = new HashSet<>();
  private int place;

  Transaction(Store store, Judge judge, long revision, long nowMillis) {
    this.revision = revision;
    this.store = store;
    this.judge = judge;
    this.nowMillis = nowMillis;
  }

  public Judge judge() {
    return judge;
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
  public boolean stillValid(String sha256, String name) {
    if (!validSecrets.contains(sha256 + name)
        && store
            .credentials()
            .find(sha256)
            .filter(found -> found.getRevokedUnixMillis() == 0 && found.getName().equals(name))
            .isPresent()) {
      validSecrets.add(sha256 + name);
    }
    return validSecrets.contains(sha256 + name);
  }

  /** Empty, and nothing happens, for a run whose id is stored already. */
  @CanIgnoreReturnValue
  public Optional<Judge.Judged> storeAndJudge(Run run) {
    if (!add(run, nextArrival())) {
      return Optional.empty();
    }
    if (!Subjects.exists(
        judge.fleet().get(SubjectKey.card(run.getHost(), run.getCard().getPci())))) {
      recall(run.getHost());
    }
    Judge.Judged judged = judge.judge(run);
    record(judged.events());
    return Optional.of(judged);
  }

  /** False for a run whose id is stored already. */
  public boolean storeUnjudged(Run run) {
    return add(run, Arrival.unjudged(nowMillis));
  }

  private boolean add(Run run, Arrival arrival) {
    boolean added = store.arrivals().add(run, arrival);
    labelNames.addAll(run.getLabels().getValuesMap().keySet());
    if (added && run.getStatus() == RUN_STATUS_MEASURED) {
      measured.add(run);
    }
    return added;
  }

  /**
   * Moves some of the retired hosts and cards out of memory, and returns whether there may be more.
   */
  boolean archive() {
    Departures departures = new Departures(judge.fleet(), judge.thresholds(), nowMillis);
    Map<SubjectKey, Subject> due =
        ImmutableMap.copyOf(
            Iterables.limit(departures.dueForArchive().entrySet(), ARCHIVED_A_STEP));
    if (!due.isEmpty()) {
      store.archive().add(due);
      record(departures.forget(due));
    }
    return due.size() == ARCHIVED_A_STEP;
  }

  /**
   * Brings back what was archived of a host, still retired. Whatever has taken its place since
   * stays.
   */
  public void recall(String host) {
    Map<SubjectKey, Subject> archived = store.archive().of(host);
    if (!archived.isEmpty()) {
      store.archive().remove(host);
      archived.forEach(
          (key, subject) -> {
            if (!Subjects.exists(judge.fleet().get(key))) {
              judge.fleet().put(key, subject);
            }
          });
    }
  }

  private Arrival nextArrival() {
    return new Arrival(revision, place++, nowMillis);
  }

  /**
   * Applies an operator's decision, and adds it to the log after the runs that were judged before
   * it.
   */
  public ActionResult decide(Decision.Builder decision) {
    decision.getActionBuilder().setId(store.actions().nextId()).setTimeUnixMillis(nowMillis);
    List<FindingEvent> happened = record(judge.apply(decision.build()));
    decision.getActionBuilder().addAllClosedFindings(OpenFindings.closedIds(happened));

    store.actions().append(decision.build(), nextArrival());
    return ActionResult.newBuilder().setAction(decision.getAction()).addAllEvents(happened).build();
  }

  /** The same for an action that changes no card. */
  public void log(Action.Builder action) {
    var unused = decide(Decision.newBuilder().setAction(action));
  }

  /** Gives a host's state, history, decisions and credential another name. */
  public void rename(String from, String to) {
    // Runs that this transaction has stored so far must move too.
    store.setups().note(measured);
    measured.clear();
    store.rename(from, to);
    credentials().renameHost(from, to);
    Renaming renaming = new Renaming(from, to);
    store.actions().after(-1).stream()
        .map(Arrival.Of::value)
        .filter(decision -> !renaming.in(decision).equals(decision))
        .forEach(decision -> store.actions().amend(renaming.in(decision)));
    events.replaceAll(renaming::in);
    record(renaming.apply(judge.fleet(), judge.thresholds(), nowMillis));
  }

  /** Records a request for a run, which whichever collector has the host's stream passes on. */
  public void requestRun(String host, String pci, boolean wholeMachine) {
    Subject known = judge.fleet().get(SubjectKey.host(host));
    if (known.hasHost()) {
      judge
          .fleet()
          .put(
              known.getHost().toBuilder()
                  .setRequests(known.getHost().getRequests() + 1)
                  .setRequestedPci(pci)
                  .setWholeMachineRequests(
                      known.getHost().getWholeMachineRequests() + (wholeMachine ? 1 : 0))
                  .build());
    }
  }

  /** The tables as this transaction has left them so far. */
  public Store store() {
    return store;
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

  List<FindingEvent> finish() {
    store.subjects().save(judge.fleet().changes(), revision);
    store.setups().note(measured);
    store.arrivals().noteLabels(labelNames);
    store.events().append(revision, events);
    return events;
  }
}
