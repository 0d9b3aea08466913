package busgauge.collector.ingest;

import static java.util.Objects.requireNonNull;

import busgauge.collector.history.Ledger;
import busgauge.collector.history.Transaction;
import busgauge.v1.Heartbeat;
import busgauge.v1.Run;
import com.google.common.collect.Maps;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;

/** Takes what agents send into the ledger. */
public final class Intake {
  private static final Logger LOG = Logger.getLogger(Intake.class.getName());

  /** An agent's clock may run this far ahead before its times are replaced with ours. */
  private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

  /** An older run is backlog, and newer ones are on their way without asking. */
  private static final Duration FRESH = Duration.ofMinutes(10);

  /** {@code refusal} is empty for a run that is safely stored. */
  record Receipt(String refusal, boolean measureAgain) {}

  private record Result(String outcome, Receipt receipt) {
    static Result refused(String why) {
      return new Result("refused", new Receipt(why, false));
    }
  }

  private final Ledger ledger;
  private final Clock clock;
  private final Map<String, Counter> outcomes;
  private final io.micrometer.core.instrument.Timer commitTime;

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
        io.micrometer.core.instrument.Timer.builder("commit")
            .description("From a run's arrival to its commit.")
            .register(meters);
  }

  CompletableFuture<?> heartbeat(Heartbeat heartbeat) {
    return ledger.submit(
        transaction ->
            transaction.record(
                transaction.detector().contact(heartbeat.getHost(), heartbeat, clock.millis())));
  }

  /** Fails only where trying again later may succeed. */
  CompletableFuture<Receipt> receive(String sender, Run sent) {
    long arrival = System.nanoTime();
    CompletableFuture<Result> result =
        RunCheck.problem(sent)
            .map(why -> CompletableFuture.completedFuture(Result.refused(why)))
            .orElseGet(() -> ledger.submit(transaction -> store(transaction, sender, sent)));
    return result.thenApply(
        done -> {
          commitTime.record(System.nanoTime() - arrival, TimeUnit.NANOSECONDS);
          requireNonNull(outcomes.get(done.outcome())).increment();
          if (!done.receipt().refusal().isEmpty()) {
            LOG.warning("refused a run from " + sender + ": " + done.receipt().refusal());
          }
          return done.receipt();
        });
  }

  private Result store(Transaction transaction, String sender, Run sent) {
    long now = clock.millis();
    transaction.record(transaction.detector().contact(sender, null, now));
    Optional<String> noRoom = RunCheck.problem(sent, transaction.detector().fleet());
    if (noRoom.isPresent()) {
      return Result.refused(noRoom.get());
    }
    // A run from the future would stay the newest, and make every later one late.
    Run run =
        sent.getTimeUnixMillis() > now + CLOCK_SLACK.toMillis()
            ? sent.toBuilder()
                .setTimeUnixMillis(now)
                .setClaimedUnixMillis(sent.getTimeUnixMillis())
                .build()
            : sent;
    boolean fresh = now - run.getTimeUnixMillis() < FRESH.toMillis();
    return transaction
        .add(run)
        .map(verdict -> new Result("stored", new Receipt("", verdict.measureAgain() && fresh)))
        .orElse(new Result("duplicate", new Receipt("", false)));
  }
}
