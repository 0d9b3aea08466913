package busgauge.collector.history;

import busgauge.collector.detect.Detector;
import busgauge.collector.detect.Fleet;
import busgauge.collector.detect.SubjectKey;
import busgauge.collector.detect.Thresholds;
import busgauge.console.CommandFailure;
import busgauge.state.Subject;
import busgauge.v1.FindingEvent;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that writes. Tasks that are waiting share a transaction, and so one fsync; each
 * one's future completes only after the commit, on that thread.
 */
public final class Ledger implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Ledger.class.getName());
  private static final int LARGEST_BATCH = 512;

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
  private final Consumer<FindingEvent> listener;
  private final Committed committed = new Committed();
  private final Queue<Task<?>> waiting = new ConcurrentLinkedQueue<>();
  private final ExecutorService writer =
      Executors.newSingleThreadExecutor(work -> new Thread(work, "ledger"));
  private @Nullable Store store;
  private volatile boolean healthy = true;

  /** Loads the stored state. {@code listener} hears of each event once it is committed. */
  public Ledger(Database database, Thresholds thresholds, Consumer<FindingEvent> listener) {
    this.database = database;
    this.listener = listener;
    detector = new Detector(new Fleet(), thresholds);
    store()
        .loadSubjects(
            (key, subject) -> {
              detector.fleet().restore(key, subject);
              committed.set(key, subject);
            });
  }

  public Committed committed() {
    return committed;
  }

  /** False from a failure of the database until the next commit. */
  public boolean healthy() {
    return healthy;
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
      commit(batch).forEach(listener);
      healthy = true;
      batch.forEach(Task::succeed);
    } catch (JdbiException e) {
      if (healthy) {
        LOG.severe("the database fails, so nothing is acknowledged: " + CommandFailure.reason(e));
      }
      healthy = false;
      disconnect();
      batch.forEach(task -> task.future.completeExceptionally(e));
    } catch (RuntimeException e) {
      if (batch.size() == 1) {
        batch.get(0).future.completeExceptionally(e);
      } else {
        batch.forEach(task -> attempt(List.of(task)));
      }
    }
  }

  private List<FindingEvent> commit(List<Task<?>> batch) {
    Fleet fleet = detector.fleet();
    Store open = store();
    Transaction transaction = new Transaction(open, detector);
    Map<SubjectKey, Subject> changes = new LinkedHashMap<>();
    try {
      open.inTransaction(
          () -> {
            batch.forEach(task -> task.run(transaction));
            changes.putAll(fleet.takeChanges());
            open.save(changes);
          });
    } catch (RuntimeException e) {
      changes.putAll(fleet.takeChanges());
      changes.keySet().forEach(key -> fleet.restore(key, committed.get(key)));
      throw e;
    }
    changes.forEach(committed::set);
    return transaction.events();
  }

  private Store store() {
    if (store == null) {
      store = database.open();
    }
    return store;
  }

  private void disconnect() {
    try {
      if (store != null) {
        store.close();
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
