package busgauge.collector.notify;

import busgauge.collector.ledger.Ledger;
import busgauge.collector.ledger.Transaction;
import busgauge.collector.store.Database;
import busgauge.collector.store.Store;
import busgauge.state.Notices;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Comparators;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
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
  private volatile boolean failing;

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
      post(taken.get().news());
    } catch (IOException e) {
      String trouble = String.valueOf(e.getMessage());
      Duration wait =
          Comparators.max(
              AFTER_A_FAILURE,
              e instanceof WebhookRefusal refusal
                  ? refusal.askedWait(clock.instant())
                  : Duration.ZERO);
      change(
          notices -> {
            if (!trouble.equals(notices.getTrouble())) {
              LOG.warning("cannot post to the webhook, and will keep trying: " + trouble);
            }
            return notices.toBuilder()
                .setTrouble(trouble)
                .setHeldUntilUnixMillis(clock.millis() + wait.toMillis());
          });
      return;
    }
    change(notices -> taken.get().applyTo(notices).clearHeldUntilUnixMillis().clearTrouble());
  }

  /**
   * Whether news is waiting that the webhook did not take, from any collector, as of the latest
   * step.
   */
  public boolean failing() {
    return failing;
  }

  /**
   * A chat that refuses a message gets a bare one in its place, so that no text blocks those after
   * it.
   */
  private void post(List<FindingEvent> news) throws IOException {
    ChatMessage message = new ChatMessage(ledger.snapshot(), pagesUrl.get());
    try {
      webhook.post(message.of(news));
    } catch (WebhookRefusal e) {
      if (!e.mayBeOfThisMessage()) {
        throw e;
      }
      webhook.post(message.bare(news));
      LOG.warning("posted only links in place of a message, since " + e.getMessage());
    }
  }

  private boolean hasWork(Store store) {
    Notices notices = stored(store);
    failing = !notices.getTrouble().isEmpty();
    if (clock.millis() < notices.getHeldUntilUnixMillis()) {
      return false;
    }
    if (failing || !store.events().between(notices.getRevision(), Long.MAX_VALUE).isEmpty()) {
      return true;
    }
    if (notices.getPendingCount() + notices.getToldCount() == 0) {
      return false;
    }
    Outbox.Plan plan = new Outbox(settling, clock.millis()).plan(notices, ledger.snapshot());
    return !plan.settled().isEmpty() || !plan.incidents().equals(notices.getIncidentsMap());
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
                    ? plan.applyTo(notices).clearTrouble()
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
