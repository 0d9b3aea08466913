package busgauge.agent.schedule;

import static busgauge.v1.Method.METHOD_FAR_NODE;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;

import busgauge.agent.check.KnownCards;
import busgauge.agent.check.PassedCards;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.measure.RoundObserver;
import busgauge.agent.measure.Selection;
import busgauge.agent.spool.Expectations;
import busgauge.io.KernelFiles;
import busgauge.model.Pcie;
import busgauge.v1.Card;
import busgauge.v1.Run;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One round of the agent's service: it measures, delivers, and notes what {@code check} may rely
 * on. The caller holds the host's lock.
 */
public final class AgentRound {
  private final Selection selection;
  private final Plan plan;
  private final WholeMachineTurn turn;
  private final @Nullable Path state;
  private final MeasuringRound measuring;

  /** The cards that this process has listed. */
  private final Set<String> seen = new HashSet<>();

  private boolean lostDevices;

  public AgentRound(
      Function<RoundObserver, MeasuringRound> measuring,
      Selection selection,
      Plan plan,
      WholeMachineTurn turn,
      @Nullable Path state) {
    this.selection = selection;
    this.plan = plan;
    this.turn = turn;
    this.state = state;
    this.measuring =
        measuring.apply(
            new RoundObserver() {
              @Override
              public void wholeMachineBegins() {
                turn.begin();
              }

              @Override
              public void wholeMachineDone() {
                turn.finish();
              }
            });
  }

  /**
   * Whether a round found no card, though those of an earlier round are still on the bus. A pod
   * loses its devices so when systemd reloads, and only a restart brings them back.
   */
  public boolean lostDevices() {
    return lostDevices;
  }

  /**
   * {@code canRestart} says that the agent will exit if it has lost its devices, so that need not
   * be reported.
   */
  @CanIgnoreReturnValue
  public List<Run> measure(Predicate<Card> wanted, boolean canRestart, Consumer<Run> deliver) {
    Set<Card> listed = new LinkedHashSet<>();
    Predicate<Card> noting =
        card -> {
          listed.add(card);
          return wanted.test(card);
        };
    Consumer<Run> keep =
        run -> {
          lostDevices |= canRestart && isLoss(run);
          if (!lostDevices) {
            deliver.accept(run);
          }
        };
    try {
      boolean requested = turn.requested();
      boolean due = turn.due();
      // All cards at once take much memory, and may get the agent killed. So unless somebody waits
      // for those figures, each card's own run is delivered first.
      boolean apart = due && !requested && !plan.wholeMachine();
      List<Run> runs =
          measuring.collect(
              selection,
              noting,
              requested ? plan.andWholeMachine() : due ? plan.and(METHOD_FAR_NODE) : plan,
              keep);
      if (apart
          && runs.size() > 1
          && runs.size() == listed.size()
          && runs.stream()
              .allMatch(
                  run ->
                      run.getStatus() == RUN_STATUS_MEASURED
                          && !run.getConditions().getBesideJob())) {
        runs = measuring.collect(selection, noting, plan.andWholeMachine(), keep);
      }
      listed.forEach(card -> seen.add(card.getPci()));
      if (state != null && !lostDevices) {
        new KnownCards(state, selection).holdAgainst(listed);
        new PassedCards(state, KernelFiles.ROOT, Clock.systemUTC())
            .note(runs, new Expectations(state)::orNone);
      }
      return runs;
    } finally {
      measuring.probes().endRound();
    }
  }

  private boolean isLoss(Run run) {
    return run.getCard().getPci().equals(Pcie.NO_CARD)
        && run.getStatus() == RUN_STATUS_UNSUPPORTED
        && seen.stream()
            .anyMatch(
                pci ->
                    KernelFiles.hasDriver(
                        KernelFiles.pciDevice(KernelFiles.ROOT.resolve("sys"), pci)));
  }
}
