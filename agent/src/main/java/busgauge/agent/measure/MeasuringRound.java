package busgauge.agent.measure;

import static busgauge.v1.DeviceType.DEVICE_TYPE_GPU;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.model.Pcie;
import busgauge.probe.Inventory;
import busgauge.v1.Card;
import busgauge.v1.Conditions;
import busgauge.v1.Link;
import busgauge.v1.Run;
import busgauge.v1.RunStatus;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Measures a host's cards, one at a time. The caller holds the {@link HostLock}. */
public record MeasuringRound(
    Probes probes,
    Gate gate,
    UsageCheck usage,
    RoundObserver observer,
    Clock clock,
    Optional<BesideJobs> besideJobs) {
  /** One that never measures beside a job. */
  public MeasuringRound(
      Probes probes, Gate gate, UsageCheck usage, RoundObserver observer, Clock clock) {
    this(probes, gate, usage, observer, clock, Optional.empty());
  }

  /**
   * Gives {@code sink} one run for each chosen card that is {@code wanted}, or a single run with no
   * card that says why there is none. The runs have no id or host yet.
   */
  public void measure(Selection selection, Predicate<Card> wanted, Plan plan, Consumer<Run> sink) {
    Inventory inventory;
    try {
      inventory = probes.list();
    } catch (ProbeException e) {
      sink.accept(noCard(begin(Inventory.getDefaultInstance()), e.status(), e.detail()));
      return;
    }
    try {
      List<Card> chosen = inventory.getCardsList().stream().filter(selection::includes).toList();
      List<Card> fallenOff =
          inventory.getFallenOffList().stream()
              .map(pci -> Card.newBuilder().setPci(pci).setType(DEVICE_TYPE_GPU).build())
              .filter(selection::includes)
              .toList();
      fallenOff.stream()
          .filter(wanted)
          .forEach(
              card ->
                  sink.accept(
                      unusable(inventory, card, "the card has fallen off the bus")
                          .setLink(Link.newBuilder().setFallenOff(true))
                          .build()));
      List<Card> withoutFabric =
          inventory.getWithoutFabricList().stream().filter(selection::includes).toList();
      withoutFabric.stream()
          .filter(wanted)
          .forEach(
              card ->
                  sink.accept(
                      unusable(
                              inventory,
                              card,
                              "NVIDIA's fabric manager is not running, so no program can use the"
                                  + " card")
                          .setConditions(Conditions.newBuilder().setFabricDown(true))
                          .build()));
      if (chosen.isEmpty() && fallenOff.isEmpty() && withoutFabric.isEmpty()) {
        sink.accept(noCard(begin(inventory), RUN_STATUS_UNSUPPORTED, selection.whyNone(inventory)));
        return;
      }
      List<Card> cards = chosen.stream().filter(wanted).toList();
      boolean together = cards.size() > 1 && cards.size() == chosen.size() && plan.wholeMachine();
      List<Run.Builder> held = new ArrayList<>();
      for (Card card : cards) {
        Run.Builder run = begin(inventory);
        new CardRun(probes, gate, usage, observer, besideJobs)
            .measure(card, plan, chosen.size() == 1, run);
        if (together) {
          held.add(run);
        } else {
          sink.accept(run.build());
        }
      }
      if (together) {
        new WholeMachineRun(probes, gate, usage, observer, clock).measure(plan, held);
        held.forEach(run -> sink.accept(run.build()));
      } else if (chosen.size() == 1 && cards.size() == 1 && plan.wantsFarNode()) {
        observer.wholeMachineDone();
      }
    } finally {
      probes.dismissSpare();
    }
  }

  /** The same, and returns the runs too. */
  @CanIgnoreReturnValue
  public List<Run> collect(
      Selection selection, Predicate<Card> wanted, Plan plan, Consumer<Run> sink) {
    List<Run> runs = new ArrayList<>();
    measure(selection, wanted, plan, sink.andThen(runs::add));
    return runs;
  }

  private Run.Builder begin(Inventory inventory) {
    return Run.newBuilder()
        .setTimeUnixMillis(clock.millis())
        .addAllHostCards(
            Stream.concat(
                    inventory.getCardsList().stream(), inventory.getWithoutFabricList().stream())
                .map(Card::getPci)
                .toList());
  }

  private static Run noCard(Run.Builder run, RunStatus status, String detail) {
    return run.setCard(Card.newBuilder().setPci(Pcie.NO_CARD))
        .setStatus(status)
        .setDetail(detail)
        .build();
  }

  /** The run of a card that no probe can open. */
  private Run.Builder unusable(Inventory inventory, Card card, String why) {
    return begin(inventory).setCard(card).setStatus(RUN_STATUS_FAILED).setDetail(why);
  }
}
