package busgauge.collector.grpc;

import busgauge.collector.ledger.Ledger;
import com.google.common.primitives.Ints;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;

/**
 * Decides each stream's window: how many of its messages may wait for the ledger. Thread-safe.
 *
 * <p>Windows widen while the ledger keeps up. They narrow to one message while it is behind, as
 * when a whole fleet returns with its backlog, so that no agent can starve the others. The streams
 * then take turns at one burst of the widest window. A burst brings several runs of each of the
 * host's cards into one transaction, which writes each card's history only once. The turns go in
 * order, because cards are compared with each other, and so no host may get days ahead of the rest.
 */
final class FlowControl {
  static final int WIDEST_WINDOW = 64;

  /**
   * Bursts pause while this many messages wait beside one of each stream, which bounds their
   * memory.
   */
  static final int MESSAGES_IN_BURSTS = 4096;

  /**
   * A burst's messages take a moment to arrive, so this many are stored before the next one begins.
   */
  private static final int MESSAGES_BETWEEN_BURSTS = WIDEST_WINDOW / 2;

  private final Set<Window> awaitingBurst = new LinkedHashSet<>();
  private int storedSinceBurst;

  /** The window of one stream, which begins at one message. */
  static final class Window {
    private final IntConsumer askForMore;
    private int size = 1;

    Window(IntConsumer askForMore) {
      this.askForMore = askForMore;
    }
  }

  /**
   * Call it when a message of a stream has been stored, while {@code waiting} messages of {@code
   * streams} streams have not. It may ask another stream for more too, so hold no stream's lock.
   */
  void stored(Window window, int waiting, int streams) {
    window.askForMore.accept(1 + resize(window, waiting));
    nextBurst(waiting, streams).ifPresent(next -> next.askForMore.accept(WIDEST_WINDOW - 1));
  }

  /** Returns by how much the window grew. */
  private synchronized int resize(Window window, int waiting) {
    int before = window.size;
    boolean behind = waiting > Ledger.LARGEST_BATCH;
    window.size = Ints.constrainToRange(before + (behind ? -1 : 1), 1, WIDEST_WINDOW);
    if (!behind) {
      awaitingBurst.clear();
    } else if (before == 1) {
      awaitingBurst.add(window);
    }
    return window.size - before;
  }

  private synchronized Optional<Window> nextBurst(int waiting, int streams) {
    if (awaitingBurst.isEmpty()
        || waiting >= streams + MESSAGES_IN_BURSTS
        || ++storedSinceBurst < MESSAGES_BETWEEN_BURSTS) {
      return Optional.empty();
    }
    Window next = awaitingBurst.iterator().next();
    awaitingBurst.remove(next);
    next.size = WIDEST_WINDOW;
    storedSinceBurst = 0;
    return Optional.of(next);
  }
}
