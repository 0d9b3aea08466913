package busgauge.agent.check;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static busgauge.v1.RunStatus.RUN_STATUS_STUCK;
import static busgauge.v1.RunStatus.RUN_STATUS_TIMED_OUT;
import static java.util.Comparator.comparing;

import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.Card;
import busgauge.v1.Expectation;
import busgauge.v1.Run;
import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** Measures every card, and those that look bad again, so that one bad run drains no node. */
public final class CardCheck {
  private static final int CONFIRM_RUNS = 3;
  private static final int LONGEST_LINE = 200;

  /**
   * A card's last run, what every one of its runs showed to be wrong, and a loss that other work
   * may explain.
   */
  public record Result(
      Run run, boolean hadBaseline, Optional<String> fault, Optional<String> doubt) {
    /** For a card that the machine should have. */
    public static Result missing(String name) {
      return new Result(
          Run.newBuilder()
              .setCard(Card.newBuilder().setPci(name))
              .setStatus(RUN_STATUS_FAILED)
              .build(),
          false,
          Optional.of(
              "is missing; if it was removed on purpose, run check --forget-missing or change"
                  + " --cards"),
          Optional.empty());
    }

    /** For a card that is on the bus, but that this process may not see. */
    public static Result hidden(String pci) {
      return new Result(
          Run.newBuilder()
              .setCard(Card.newBuilder().setPci(pci))
              .setStatus(RUN_STATUS_BUSY)
              .setDetail("the job's limits hide the card")
              .build(),
          false,
          Optional.empty(),
          Optional.empty());
    }

    public boolean undecided() {
      return doubt.isPresent() || run.getStatus() == RUN_STATUS_BUSY;
    }
  }

  private CardCheck() {}

  /** {@code round} measures the cards that are wanted. */
  public static List<Result> of(
      Function<Predicate<Card>, List<Run>> round, Function<String, Expectation> expectations) {
    Map<String, Result> results = new TreeMap<>();
    Predicate<Card> wanted = card -> true;
    for (int i = 0; i < CONFIRM_RUNS; i++) {
      // Where OpenCL listed nothing, the next round starts over.
      if (results.remove(Pcie.NO_CARD) != null) {
        wanted = card -> true;
      }
      for (Run run : round.apply(wanted)) {
        Expectation expected = expectations.apply(run.getCard().getPci());
        results.put(
            run.getCard().getPci(),
            new Result(
                run,
                !RunFaults.baselines(run, expected).isEmpty(),
                RunFaults.fault(run, expected),
                RunFaults.doubt(run, expected)));
      }
      // One wrong byte needs no confirming, and a probe that hung would only hang again.
      Set<String> doubtful =
          Maps.filterValues(
                  Map.copyOf(results),
                  result ->
                      result.fault().isPresent()
                          && !EnumSet.of(RUN_STATUS_CORRUPT, RUN_STATUS_TIMED_OUT, RUN_STATUS_STUCK)
                              .contains(result.run().getStatus()))
              .keySet();
      if (doubtful.isEmpty()) {
        break;
      }
      wanted = card -> doubtful.contains(card.getPci());
    }
    return List.copyOf(results.values());
  }

  /** Short, and free of quotes, which a drain reason does not survive. */
  public static String line(List<Result> results) {
    // The health check treats corruption and lost bandwidth specially, so the worst fault is named.
    List<Result> bad =
        results.stream()
            .filter(result -> result.fault().isPresent())
            .sorted(
                comparing((Result result) -> result.run().getStatus() != RUN_STATUS_CORRUPT)
                    .thenComparing(
                        result ->
                            result.run().getStatus() == RUN_STATUS_MEASURED
                                && result.run().getLink().getUncorrectableErrors() == 0))
            .toList();
    if (!bad.isEmpty()) {
      String pci = bad.get(0).run().getCard().getPci();
      String reason =
          "busgauge: "
              + (bad.size() > 1 ? bad.size() + " bad cards; " : "")
              + (pci.equals(Pcie.NO_CARD) ? "no card," : pci)
              + " "
              + bad.get(0).fault().orElseThrow();
      return Ascii.truncate(reason.replaceAll("[\"'`$\\\\]", ""), LONGEST_LINE, "...");
    }
    for (Result result : results) {
      if (result.doubt().isPresent()) {
        return "busgauge: undecided, "
            + result.run().getCard().getPci()
            + " "
            + result.doubt().get()
            + ", but other work was using the host";
      }
    }
    List<Run> busy =
        results.stream()
            .map(Result::run)
            .filter(run -> run.getStatus() == RUN_STATUS_BUSY)
            .toList();
    long skipped = busy.size();
    long unknown = results.stream().filter(result -> !result.hadBaseline()).count() - skipped;
    return (busy.isEmpty() ? "busgauge: ok, " : "busgauge: undecided, ")
        + Units.count(results.size() - skipped, "card")
        + " measured"
        + (unknown > 0 ? ", " + unknown + " with no baseline" : "")
        + (skipped > 0
            ? ", "
                + skipped
                + " skipped: "
                + Ascii.truncate(busy.get(0).getDetail(), LONGEST_LINE, "...")
            : "");
  }
}
