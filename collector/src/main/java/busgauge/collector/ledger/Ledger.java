package busgauge.collector.ledger;

import busgauge.cli.CommandFailure;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SharedParts;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.judge.Judge;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.store.Database;
import busgauge.collector.store.DatabaseException;
import busgauge.collector.store.Store;
import busgauge.format.FindingText;
import busgauge.state.HostState;
import busgauge.state.Subject;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that writes. It runs each task in a {@link Transaction}, and stores what the task
 * added together with what the judge made of it.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>A task's future completes only after its commit, so whatever is acknowledged is durable.
 *   <li>A task that throws leaves no trace, in the database or in the judge, and the tasks that
 *       shared its transaction are run again without it.
 *   <li>Each transaction first raises the stored revision, which makes collectors that share a
 *       database take turns, and then loads what the others wrote. So it judges the whole fleet.
 *   <li>{@link #snapshot} is always the state after some commit, never a part of one.
 * </ul>
 *
 * <p>Tasks that are waiting share a transaction, and so one fsync.
 *
 * <pre>{@code
 * ledger.submit(transaction -> transaction.storeAndJudge(run))   // on the ledger's thread
 *     .thenRun(() -> acknowledge(run));                          // after the commit
 * ledger.snapshot().card(host, pci).getFindingsList();           // from any thread
 * }</pre>
 */
public final class Ledger implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Ledger.class.getName());

  /** The most tasks that share a transaction. */
  public static final int LARGEST_BATCH = 512;

  private static final long FOLLOW_MILLIS = 500;

  private static final class Task<T> {
    final Function<Transaction, T> work;
    final CompletableFuture<T> future = new CompletableFuture<>();
    @Nullable T result;

    Task(Function<Transaction, T> work) {
      this.work = work;
    }

    void run(Transaction transaction) {
      result = work.apply(transaction);
    }

    void succeed() {
      future.complete(result);
    }
  }

  private final Database database;
  private final Judge judge;
  private final Clock clock;
  private final BiConsumer<HostState, HostState> hostChanged;
  private final Queue<Task<?>> waiting = new LinkedBlockingQueue<>();
  private final ScheduledExecutorService writer =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "ledger"));
  private @Nullable Store store;
  private long revision = -1;
  private volatile boolean healthy = true;
  private volatile FleetSnapshot snapshot = FleetSnapshot.EMPTY;

  /**
   * Loads the stored state. {@code hostChanged} gets a host before and after each commit that
   * changes it, whichever collector made that.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // It handles its own failures.
  public Ledger(
      Database database,
      Thresholds thresholds,
      Clock clock,
      BiConsumer<HostState, HostState> hostChanged) {
    this.database = database;
    this.hostChanged = hostChanged;
    this.clock = clock;
    judge = new Judge(new Fleet(), thresholds);
    load();
    writer.scheduleWithFixedDelay(
        this::follow, FOLLOW_MILLIS, FOLLOW_MILLIS, TimeUnit.MILLISECONDS);
  }

  public Thresholds thresholds() {
    return judge.thresholds();
  }

  public FleetSnapshot snapshot() {
    return snapshot;
  }

  /** False from a failure of the database until the next commit. */
  public boolean healthy() {
    return healthy;
  }

  /** The number of tasks that no transaction has taken yet. */
  public int waiting() {
    return waiting.size();
  }

  /** The work may run twice, if a task beside it fails, so it must touch only its transaction. */
  public <T> CompletableFuture<T> submit(Function<Transaction, T> work) {
    Task<T> task = new Task<>(work);
    waiting.add(task);
    try {
      writer.execute(this::drain);
    } catch (RejectedExecutionException e) {
      task.future.completeExceptionally(e);
    }
    return task.future;
  }

  /** Waits for the commit, and throws what the work or the database threw. */
  @CanIgnoreReturnValue
  public <T> T call(Function<Transaction, T> work) {
    try {
      return submit(work).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Summarises the runs older than {@code keep}, in steps between which agents get their turn. */
  public void expire(Duration keep) {
    boolean more = true;
    while (more) {
      more = call(transaction -> transaction.expire(keep));
    }
  }

  /** Moves retired hosts and cards out of memory, likewise in steps. */
  public void archive() {
    boolean more = true;
    while (more) {
      more = call(Transaction::archive);
    }
  }

  private void drain() {
    List<Task<?>> batch =
        Stream.<Task<?>>generate(waiting::poll)
            .takeWhile(Objects::nonNull)
            .limit(LARGEST_BATCH)
            .toList();
    if (!batch.isEmpty()) {
      attempt(batch);
    }
  }

  private void attempt(List<Task<?>> batch) {
    try {
      commit(batch).forEach(event -> LOG.info(FindingText.line(event)));
      if (!healthy) {
        LOG.info("the database works again");
      }
      healthy = true;
      batch.forEach(Task::succeed);
    } catch (DatabaseException e) {
      failed(e);
      batch.forEach(task -> task.future.completeExceptionally(e));
    } catch (RuntimeException e) {
      if (batch.size() == 1) {
        batch.get(0).future.completeExceptionally(e);
      } else {
        Lists.partition(batch, (batch.size() + 1) / 2).forEach(this::attempt);
      }
    }
  }

  private List<FindingEvent> commit(List<Task<?>> batch) {
    Fleet fleet = judge.fleet();
    Store open = store();
    try {
      List<FindingEvent> events =
          open.inTransaction(
              () -> {
                long next = open.nextRevision();
                catchUp(next - 1);
                Transaction transaction = new Transaction(open, judge, next, clock.millis());
                batch.forEach(task -> task.run(transaction));
                return transaction.finish();
              });
      revision++;
      publish(fleet.changes());
      fleet.keepChanges();
      return events;
    } catch (RuntimeException e) {
      // If the commit succeeded and only its reply was lost, the next catchUp loads it.
      fleet.undoChanges();
      throw e;
    }
  }

  private void load() {
    store()
        .inTransaction(
            () -> {
              catchUp(store().subjects().revision());
              return revision;
            });
  }

  private void follow() {
    try {
      load();
    } catch (RuntimeException e) {
      failed(e);
    }
  }

  /** Loads what other collectors have committed, up to the {@code stored} revision. */
  private void catchUp(long stored) {
    if (stored == revision) {
      return;
    }
    Map<SubjectKey, Subject> changes = new HashMap<>();
    if (stored < revision) {
      LOG.warning("the database has gone back to an earlier state, which is now loaded");
      judge.fleet().keys().forEach(key -> changes.put(key, Subjects.NONE));
    }
    store()
        .subjects()
        .changedAfter(
            stored < revision ? -1 : revision,
            (key, subject) -> changes.put(key, SharedParts.in(subject)));
    changes.forEach(judge.fleet()::restore);
    publish(changes);
    revision = stored;
  }

  private void publish(Map<SubjectKey, Subject> changes) {
    FleetSnapshot before = snapshot;
    snapshot = before.with(changes);
    changes.forEach(
        (key, subject) -> {
          if (subject.hasHost()) {
            before
                .host(key.name())
                .agent()
                .ifPresent(former -> hostChanged.accept(former, subject.getHost()));
          }
        });
  }

  private void failed(RuntimeException cause) {
    if (healthy) {
      LOG.severe("the database fails, so nothing is acknowledged: " + CommandFailure.reason(cause));
    }
    healthy = false;
    disconnect();
  }

  private Store store() {
    if (store == null) {
      store = database.connectToWrite();
    }
    return store;
  }

  private void disconnect() {
    if (store != null) {
      database.discard(store);
      store = null;
    }
  }

  /** Commits what is waiting first. */
  @Override
  public void close() {
    writer.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(writer);
    disconnect();
  }
}
