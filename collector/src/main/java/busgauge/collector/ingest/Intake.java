package busgauge.collector.ingest;

import static java.util.Objects.requireNonNull;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.Judge;
import busgauge.collector.ledger.Ledger;
import busgauge.collector.ledger.Transaction;
import busgauge.collector.service.Caller;
import busgauge.collector.service.CredentialService;
import busgauge.collector.service.ServiceException;
import busgauge.format.Table;
import busgauge.model.Pcie;
import busgauge.state.CardState;
import busgauge.v1.Ack;
import busgauge.v1.FindingEvent;
import busgauge.v1.Heartbeat;
import busgauge.v1.MeasureNow;
import busgauge.v1.Run;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Takes what agents send into the ledger. */
public final class Intake {
  private static final Logger LOG = Logger.getLogger(Intake.class.getName());

  /** An older run is backlog, and newer ones are on their way without asking. */
  private static final Duration FRESH = Duration.ofMinutes(10);

  /** {@code outcome} is stored, duplicate or refused. */
  public record Receipt(String outcome, Ack.Builder ack, Optional<MeasureNow> measureAgain) {
    static Receipt refused(String why) {
      return new Receipt("refused", Ack.newBuilder().setRefusal(why), Optional.empty());
    }
  }

  /** The other end of a stream. */
  public record Sender(String host, Caller caller, AgentClock clock) {}

  private final Ledger ledger;
  private final Clock clock;
  private final Map<String, Counter> outcomes;
  private final Timer commitTime;

  public Intake(Ledger ledger, Clock clock, MeterRegistry meters) {
    this.ledger = ledger;
    this.clock = clock;
    outcomes =
        Maps.toMap(
            List.of("stored", "duplicate", "refused"),
            outcome ->
                Counter.builder("runs")
                    .description("Runs received from agents.")
                    .tag("outcome", outcome)
                    .register(meters));
    commitTime =
        Timer.builder("commit").description("From a run's arrival to its commit.").register(meters);
  }

  public int waiting() {
    return ledger.waiting();
  }

  /** {@code before} is null at the start of a stream. */
  public Sender sender(@Nullable Sender before, Heartbeat heartbeat, Caller caller) {
    Sender sender =
        before != null ? before : new Sender(heartbeat.getHost(), caller, new AgentClock());
    sender.clock().heard(heartbeat, clock.millis());
    return sender;
  }

  public CompletableFuture<?> heartbeat(Sender sender, Heartbeat heartbeat) {
    return ledger.submit(transaction -> contact(transaction, sender, heartbeat));
  }

  /** Fails only where trying again later may succeed. */
  public CompletableFuture<Receipt> receive(Sender sender, Run sent) {
    long arrival = System.nanoTime();
    Run run = sender.clock().correct(sent, clock.millis());
    CompletableFuture<Receipt> receipt =
        RunCheck.problem(run)
            .map(why -> CompletableFuture.completedFuture(Receipt.refused(why)))
            .orElseGet(() -> ledger.submit(transaction -> store(transaction, sender, run)));
    return receipt.thenApply(
        done -> {
          commitTime.record(System.nanoTime() - arrival, TimeUnit.NANOSECONDS);
          requireNonNull(outcomes.get(done.outcome())).increment();
          LOG.fine(
              () ->
                  "run "
                      + Table.printable(run.getId())
                      + " of "
                      + sender.host()
                      + ": "
                      + done.outcome());
          if (!done.ack().getRefusal().isEmpty()) {
            LOG.warning("refused a run from " + sender.host() + ": " + done.ack().getRefusal());
          }
          return done;
        });
  }

  @CanIgnoreReturnValue
  private static List<FindingEvent> contact(
      Transaction transaction, Sender sender, @Nullable Heartbeat heartbeat) {
    if (sender.caller().verified()
        && !transaction.stillValid(sender.caller().secretSha256(), sender.host())) {
      throw CredentialService.revoked(sender.host());
    }
    RunCheck.noRoomFor(SubjectKey.host(sender.host()), transaction.judge().fleet())
        .ifPresent(
            why -> {
              throw new ServiceException(ServiceException.Kind.OVER_LIMIT, why);
            });
    return transaction.record(
        transaction.judge().contact(sender.host(), heartbeat, transaction.nowMillis()));
  }

  private static Receipt store(Transaction transaction, Sender sender, Run sent) {
    contact(transaction, sender, null);
    Judge judge = transaction.judge();
    Run run = asStored(transaction, sender, sent);
    if (sender.caller().verified() && !run.getHost().equals(sender.host())) {
      return Receipt.refused(
          "it is " + run.getHost() + "'s, and the credential is " + sender.host() + "'s");
    }
    SubjectKey key = SubjectKey.card(run.getHost(), run.getCard().getPci());
    Optional<String> noRoom = RunCheck.noRoomFor(key, judge.fleet());
    if (noRoom.isPresent()) {
      return Receipt.refused(noRoom.get());
    }
    Optional<Judge.Judged> judged = transaction.storeAndJudge(run);
    if (judged.isEmpty()) {
      return new Receipt("duplicate", Ack.newBuilder(), Optional.empty());
    }

    Ack.Builder ack = Ack.newBuilder();
    boolean fresh = transaction.nowMillis() - run.getTimeUnixMillis() < FRESH.toMillis();
    CardState card = judge.fleet().get(key).getCard();
    if (fresh && card.getMeasured().getId().equals(run.getId())) {
      ack.setExpectation(Cards.expectation(card));
    }
    MeasureNow again =
        MeasureNow.newBuilder()
            .setPci(
                key.part().equals(Pcie.NO_CARD) || judged.get().wholeMachine() ? "" : key.part())
            .setWholeMachine(judged.get().wholeMachine())
            .build();
    return new Receipt(
        "stored",
        ack,
        fresh && judged.get().measureAgain() ? Optional.of(again) : Optional.empty());
  }

  /**
   * Under its host's present name; and if its time was corrected, at a moment that no other run of
   * the card has.
   */
  private static Run asStored(Transaction transaction, Sender sender, Run sent) {
    Run run =
        transaction
                .judge()
                .fleet()
                .get(SubjectKey.host(sender.host()))
                .getHost()
                .getFormerNamesList()
                .contains(sent.getHost())
            ? sent.toBuilder().setHost(sender.host()).build()
            : sent;
    while (run.getClaimedUnixMillis() > 0
        && transaction
            .store()
            .hasRunAt(run.getHost(), run.getCard().getPci(), run.getTimeUnixMillis())) {
      run = run.toBuilder().setTimeUnixMillis(run.getTimeUnixMillis() + 1).build();
    }
    return run;
  }
}
