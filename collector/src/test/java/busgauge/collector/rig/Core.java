package busgauge.collector.rig;

import static busgauge.v1.ActionKind.ACTION_KIND_REJUDGE;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.ledger.Ledger;
import busgauge.collector.ledger.Rejudge;
import busgauge.collector.service.Caller;
import busgauge.collector.service.Services;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.store.Database;
import busgauge.format.FindingText;
import busgauge.state.Subject;
import busgauge.v1.AcceptFindingsRequest;
import busgauge.v1.Action;
import busgauge.v1.ActionResult;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.Finding;
import busgauge.v1.HostsRequest;
import busgauge.v1.ListRunsRequest;
import busgauge.v1.Run;
import busgauge.v1.RunPage;
import busgauge.v1.Target;
import busgauge.v1.UndoRequest;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A collector's database, ledger and services, with no sockets and a clock that a test moves on.
 */
public final class Core implements AutoCloseable {
  public static final Caller ADA = Caller.claiming("ada");

  public Instant now = Instant.parse("2026-03-02T08:00:00Z");
  public final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
  public final String url;
  public final Database database;
  public final Ledger ledger;
  public final Services services;

  public Core(String url) throws IOException {
    this.url = url;
    database = Database.at(url, null);
    ledger = new Ledger(database, Thresholds.DEFAULT, clock, (before, after) -> {});
    services = Services.of(database, ledger, clock);
  }

  public static HostsRequest.Builder hosts(String... words) {
    return HostsRequest.newBuilder()
        .addAllHosts(Stream.of(words).filter(word -> !word.isEmpty()).toList())
        .setReason("known");
  }

  public static AcceptFindingsRequest.Builder findingsOf(String... words) {
    return AcceptFindingsRequest.newBuilder().setWhere(hosts(words));
  }

  @CanIgnoreReturnValue
  public ActionResult accept(AcceptFindingsRequest.Builder request) {
    return services.actions().accept(ADA, request.build());
  }

  @CanIgnoreReturnValue
  public ActionResult accept(String... words) {
    return accept(findingsOf(words));
  }

  @CanIgnoreReturnValue
  public ActionResult retire(String... words) {
    return services.actions().retire(ADA, hosts(words).build());
  }

  @CanIgnoreReturnValue
  public ActionResult undo(long id) {
    return services.undoing().undo(ADA, UndoRequest.newBuilder().setId(id).build());
  }

  public static Target target(String name, String pci) {
    return Target.newBuilder().setName(name).setPci(pci).build();
  }

  /** Each card has this many more runs, 15 minutes apart. */
  public void rounds(int count, List<SimulatedCard> cards) {
    for (int i = 0; i < count; i++) {
      now = now.plus(Duration.ofMinutes(15));
      deliver(cards.stream().map(card -> card.run(now, series -> 1)).toList());
    }
  }

  /** Delivers the runs of a table, and moves the clock to the last of them. */
  public void load(List<Run> runs) {
    now = Instant.ofEpochMilli(Iterables.getLast(runs).getTimeUnixMillis());
    deliver(runs);
  }

  public Comparison compare(String fact, String base, String candidate) {
    return services
        .comparison()
        .compare(
            CompareRequest.newBuilder()
                .setFactName(fact)
                .setBase(base)
                .setCandidate(candidate)
                .setToleranceRatio(0.05)
                .build());
  }

  public void deliver(List<Run> runs) {
    ledger.call(transaction -> runs.stream().map(transaction::storeAndJudge).toList());
  }

  /** As the database has it, which may be ahead of this ledger's snapshot. */
  public Map<SubjectKey, Subject> storedState() {
    Map<SubjectKey, Subject> state = new HashMap<>();
    database.read(
        store -> {
          store.subjects().changedAfter(-1, state::put);
          return state;
        });
    state.values().removeIf(subject -> !Subjects.exists(subject));
    return state;
  }

  public List<Finding> openFindings() {
    return storedState().values().stream()
        .flatMap(subject -> Subjects.findings(subject).stream())
        .sorted(comparing(FindingText::subject))
        .toList();
  }

  public RunPage runs() {
    return services.history().page(ledger.snapshot(), ListRunsRequest.getDefaultInstance());
  }

  public List<Action> log() {
    return services.records().actions(0).getActionsList();
  }

  @CanIgnoreReturnValue
  public Rejudge.Result rejudge(Thresholds thresholds, Rejudge.Progress progress) {
    Rejudge.Result result =
        new Rejudge(database, thresholds, clock)
            .run(ADA.action(ACTION_KIND_REJUDGE, "fleet", "").build(), progress);
    // Any transaction first loads what another writer has committed.
    ledger.call(transaction -> result);
    return result;
  }

  @CanIgnoreReturnValue
  public Rejudge.Result rejudge() {
    return rejudge(Thresholds.DEFAULT, (done, all) -> {});
  }

  /** Lets so much time pass that every run becomes part of a summary. */
  public void expireAll() {
    now = now.plus(Duration.ofDays(100));
    ledger.expire(Duration.ofDays(90));
    assertThat(runs().getRunsList()).isEmpty();
  }

  @Override
  public void close() {
    ledger.close();
    database.close();
  }
}
