package busgauge.collector.notify;

import busgauge.collector.ledger.Ledger;
import busgauge.collector.ledger.Transaction;
import busgauge.collector.store.Database;
import busgauge.collector.store.Store;
import busgauge.state.Notices;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.Logger;

/**
 * Posts findings to a chat. What has been told is in the database, so a restart loses nothing and
 * one of several collectors sends it. A message may come twice if a collector ends just after
 * sending it.
 */
public final class Notifier {
  /** Longer than a post can take. */
  private static final Duration SENDING = Duration.ofMinutes(1);

  private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(10);

  private static final Logger LOG = Logger.getLogger(Notifier.class.getName());

  private final Database database;
  private final Ledger ledger;
  private final Webhook webhook;
  private final Duration settling;
  private final Clock clock;
  private final Supplier<String> pagesUrl;
  private String lastTrouble = "";

  /** What happened before notices were first turned on is not told. */
  public Notifier(
      Database database,
      Ledger ledger,
      Webhook webhook,
      Duration settling,
      Clock clock,
      Supplier<String> pagesUrl) {
    this.database = database;
    this.ledger = ledger;
    this.webhook = webhook;
    this.settling = settling;
    this.clock = clock;
    this.pagesUrl = pagesUrl;
    change(notices -> notices.toBuilder());
  }

  /** Call it often. It writes only when there is news. */
  public void step() {
    if (!database.read(this::hasWork)) {
      return;
    }
    Optional<Outbox.Plan> taken = ledger.call(this::takeTurn);
    if (taken.isEmpty()) {
      return;
    }
    try {
      webhook.post(new ChatMessage(ledger.snapshot(), pagesUrl.get()).of(taken.get().news()));
    } catch (IOException e) {
      change(
          notices ->
              notices.toBuilder()
                  .setHeldUntilUnixMillis(clock.millis() + AFTER_A_FAILURE.toMillis()));
      if (!String.valueOf(e.getMessage()).equals(lastTrouble)) {
        LOG.warning("cannot post to the webhook, and will keep trying: " + e.getMessage());
      }
      lastTrouble = String.valueOf(e.getMessage());
      return;
    }
    lastTrouble = "";
    change(notices -> taken.get().applyTo(notices).clearHeldUntilUnixMillis());
  }

  private boolean hasWork(Store store) {
    Notices notices = stored(store);
    return clock.millis() >= notices.getHeldUntilUnixMillis()
        && (!store.events().between(notices.getRevision(), Long.MAX_VALUE).isEmpty()
            || (notices.getPendingCount() > 0
                && !new Outbox(settling, clock.millis())
                    .plan(notices, ledger.snapshot())
                    .settled()
                    .isEmpty()));
  }

  /** Returns what this collector is to send, if anything. */
  private Optional<Outbox.Plan> takeTurn(Transaction transaction) {
    Store store = transaction.store();
    Notices before = stored(store);
    if (transaction.nowMillis() < before.getHeldUntilUnixMillis()) {
      return Optional.empty();
    }
    Outbox outbox = new Outbox(settling, transaction.nowMillis());
    // This transaction's own events are stored only at its end.
    long committed = store.subjects().revision() - 1;
    Notices notices =
        outbox
            .take(before, store.events().between(before.getRevision(), committed))
            .setRevision(committed)
            .build();
    Outbox.Plan plan = outbox.plan(notices, ledger.snapshot());
    store
        .notices()
        .write(
            (plan.news().isEmpty()
                    ? plan.applyTo(notices)
                    : notices.toBuilder()
                        .setHeldUntilUnixMillis(transaction.nowMillis() + SENDING.toMillis()))
                .build());
    return Optional.of(plan).filter(unused -> !plan.news().isEmpty());
  }

  private void change(Function<Notices, Notices.Builder> change) {
    ledger.call(
        transaction -> {
          Notices after = change.apply(stored(transaction.store())).build();
          transaction.store().notices().write(after);
          return after;
        });
  }

  private static Notices stored(Store store) {
    return store
        .notices()
        .read()
        .orElseGet(() -> Notices.newBuilder().setRevision(store.subjects().revision() - 1).build());
  }
}
