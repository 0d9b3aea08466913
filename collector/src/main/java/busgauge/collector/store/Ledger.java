package busgauge.collector.store;

import busgauge.cli.CommandFailure;
import busgauge.collector.detect.Detector;
import busgauge.collector.detect.Fleet;
import busgauge.collector.detect.SubjectKey;
import busgauge.collector.detect.Thresholds;
import busgauge.format.FindingText;
import busgauge.state.Subject;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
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
import java.util.function.Function;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that writes. Tasks that are waiting share a transaction, and so one fsync; each
 * one's future completes only after the commit, on that thread. Collectors that share a database
 * take turns, and each first catches up with what the others wrote.
 */
public final class Ledger implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Ledger.class.getName());
  private static final int LARGEST_BATCH = 512;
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
  private final Detector detector;
  private final Clock clock;
  private final Committed committed;
  private final Queue<Task<?>> waiting = new LinkedBlockingQueue<>();
  private final ScheduledExecutorService writer =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "ledger"));
  private @Nullable Store store;
  private long revision = -1;
  private volatile boolean healthy = true;

  /** Loads the stored state into {@code committed}, and keeps that up to date. */
  @SuppressWarnings("FutureReturnValueIgnored") // It handles its own failures.
  public Ledger(Database database, Thresholds thresholds, Committed committed, Clock clock) {
    this.database = database;
    this.committed = committed;
    this.clock = clock;
    detector = new Detector(new Fleet(), thresholds);
    catchUp(store().subjects().revision());
    writer.scheduleWithFixedDelay(
        this::follow, FOLLOW_MILLIS, FOLLOW_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** False from a failure of the database until the next commit. */
  public boolean healthy() {
    return healthy;
  }

  /** True while more tasks wait than the next transaction will take. */
  public boolean behind() {
    return waiting.size() > LARGEST_BATCH;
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
    } catch (JdbiException e) {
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
    Fleet fleet = detector.fleet();
    Store open = store();
    Map<SubjectKey, Subject> changes = new LinkedHashMap<>();
    try {
      List<FindingEvent> events =
          open.handle.inTransaction(
              unused -> {
                long next = open.subjects().nextRevision();
                catchUp(next - 1);
                Transaction transaction = new Transaction(open, detector, clock.millis());
                batch.forEach(task -> task.run(transaction));
                changes.putAll(fleet.takeChanges());
                open.subjects().save(changes, next);
                return transaction.finish(next);
              });
      revision++;
      changes.forEach(committed::set);
      return events;
    } catch (RuntimeException e) {
      // Had it committed after all, unheard, the next catching up brings it back.
      changes.putAll(fleet.takeChanges());
      changes.keySet().forEach(key -> fleet.restore(key, committed.get(key)));
      throw e;
    }
  }

  private void follow() {
    try {
      catchUp(store().subjects().revision());
    } catch (RuntimeException e) {
      failed(e);
    }
  }

  private void catchUp(long stored) {
    if (stored < revision) {
      LOG.warning("the database has gone back to an earlier state, which is now loaded");
      committed.keys().forEach(key -> adopt(key, Subject.getDefaultInstance()));
      revision = -1;
    }
    if (stored > revision) {
      store().subjects().changedAfter(revision, this::adopt);
      revision = stored;
    }
  }

  private void adopt(SubjectKey key, Subject subject) {
    detector.fleet().restore(key, subject);
    committed.set(key, subject);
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
      store = database.connect();
    }
    return store;
  }

  private void disconnect() {
    try {
      if (store != null) {
        database.discard(store);
      }
    } catch (JdbiException e) {
      LOG.fine("the connection was beyond closing: " + e);
    } finally {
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
