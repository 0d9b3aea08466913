package busgauge.collector.judge.cause;

import static busgauge.state.Shape.SHAPE_FLICKER;
import static busgauge.state.Signal.SIGNAL_LINK_CEILING;

import busgauge.collector.fleet.Cards;
import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Changes;
import busgauge.collector.history.Effect;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.Transition;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.model.SeriesKeys;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.v1.Run;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import java.util.List;
import java.util.Optional;

/**
 * What the fleet says of one change. Each count is of hosts.
 *
 * @param harmed those that lost as much on making this change and no other
 * @param mended those that got it back on leaving the value
 * @param unhelped those that went back to the former value and stayed slow
 * @param wellAlike those that are well with it on like hardware
 * @param well those that are well with it on the same chipset, with any model of card
 */
public record FleetEvidence(
    Change change, int harmed, int mended, int unhelped, int wellAlike, int well) {
  /** Enough to tell what a change does. Asking all would make a rollout take quadratic time. */
  private static final int HOSTS_ASKED = 48;

  /**
   * Another host is harmed if it lost this share of the fall, and well if it lost less than that.
   */
  private static final double HARMED_SHARE = 0.5;

  private static final double WELL_SHARE = 0.35;

  /** A change may harm only some like hosts, but a fall on one or two of many is a coincidence. */
  private static final int FEWEST_HARMED = 2;

  private static final int MOST_WELL_PER_HARMED = 4;

  private enum Says {
    HARMED,
    MENDED,
    UNHELPED,
    WELL_ALIKE,
    WELL
  }

  public static FleetEvidence about(SuspectSearch inquiry, Change change) {
    Multiset<Says> said = EnumMultiset.create(Says.class);
    onLeaving(inquiry, change, Transition.of(inquiry.history(), inquiry.id())).ifPresent(said::add);
    if (Changes.isShared(change)) {
      inquiry
          .fleet()
          .hostsThatHad(
              Changes.fact(change),
              change.getTo(),
              other ->
                  !other.getHost().equals(inquiry.card().getHost())
                      && (!inquiry.id().isJoint()
                          || other.getPci().equals(inquiry.card().getPci())),
              inquiry.card())
          .limit(HOSTS_ASKED)
          .forEach(other -> hear(inquiry, change, other, said));
    }
    return new FleetEvidence(
        change,
        said.count(Says.HARMED),
        said.count(Says.MENDED),
        said.count(Says.UNHELPED),
        said.count(Says.WELL_ALIKE),
        said.count(Says.WELL));
  }

  private static void hear(
      SuspectSearch inquiry, Change change, CardState other, Multiset<Says> said) {
    CardHistory history = new CardHistory(other.getHistory());
    List<Transition> transitions = Transition.of(history, inquiry.id());
    onLeaving(inquiry, change, transitions).ifPresent(said::add);
    Optional<Transition> arrival =
        transitions.stream().filter(each -> Changes.includes(each.changes(), change)).findFirst();
    if (arrival.isEmpty()
        ? wellFromTheStart(inquiry, change, other, history)
        : wellAfter(inquiry, arrival.get(), other, said)) {
      Fact fact = Changes.fact(change);
      Run fallen = Cards.setup(inquiry.card());
      boolean alike = Likeness.underFact(fact, Cards.setup(other), fallen);
      said.add(Says.WELL_ALIKE, alike ? 1 : 0);
      said.add(
          Says.WELL,
          alike || (fact != Fact.BIOS && !Fact.CHIPSET.changed(Cards.setup(other), fallen))
              ? 1
              : 0);
    }
  }

  private static boolean wellAfter(
      SuspectSearch inquiry, Transition arrival, CardState other, Multiset<Says> said) {
    Effect effect = arrival.effect();
    if (effect.after().runs() < inquiry.thresholds().confirmRuns() || effect.before().runs() == 0) {
      return false;
    }
    double harm =
        inquiry.harm(inquiry.size() < inquiry.thresholds().drop() ? inquiry.net(effect) : effect);

    // One host may lose far more than the others, whose smaller drops still show harm.
    double plainHarm =
        SeriesKeys.isPinned(inquiry.fall().getSeries()) ? inquiry.thresholds().drop() : 1;
    // A few runs may all be on a lower plateau, so they show only harm that has been confirmed.
    if (harm >= Math.min(plainHarm, HARMED_SHARE * inquiry.size())
        && isAlone(inquiry, arrival)
        && (isClear(inquiry, effect) || Cards.hasFaults(other))) {
      said.add(Says.HARMED);
    }
    // A flicker can rest for a while.
    return harm < Math.min(plainHarm, WELL_SHARE * inquiry.size())
        && (inquiry.fall().getShape() != SHAPE_FLICKER
            || effect.after().runs() >= SeriesHistory.BLOCK_RUNS / 2);
  }

  /** Where the link itself is what fell, its own change is no other suspect. */
  private static boolean isAlone(SuspectSearch inquiry, Transition arrival) {
    return arrival.changes().stream()
            .filter(
                change ->
                    inquiry.fall().getSignal() != SIGNAL_LINK_CEILING
                        || Changes.fact(change).role() != Fact.Role.LINK_CAUSE)
            .count()
        == 1;
  }

  /**
   * A host that never had another value is well with it if it reaches what the fallen card used to.
   */
  private static boolean wellFromTheStart(
      SuspectSearch inquiry, Change change, CardState other, CardHistory history) {
    Fall fall = inquiry.fall();
    if (Cards.hasFaults(other)
        || !Changes.fact(change)
            .of(history.periods().all().get(0).getFacts())
            .equals(change.getTo())) {
      return false;
    }
    Block level = Effect.endOf(history.series(inquiry.id()), history.periods().all().get(0));
    return level.runs() >= inquiry.thresholds().confirmRuns()
        && inquiry.slowShare(level) == 0
        && (!inquiry.id().isRate() || Cards.likeness(inquiry.card()).equals(Cards.likeness(other)))
        && level.top() >= (1 - WELL_SHARE * inquiry.size()) * fall.getBefore();
  }

  /**
   * What a host that suffered with the value showed by leaving it. A recovery counts only if
   * nothing else changed.
   */
  private static Optional<Says> onLeaving(
      SuspectSearch inquiry, Change change, List<Transition> transitions) {
    int arrival = Iterables.indexOf(transitions, each -> Changes.includes(each.changes(), change));
    for (Transition later :
        transitions.subList(arrival < 0 ? transitions.size() : arrival + 1, transitions.size())) {
      Change left =
          later.changes().stream()
              .filter(
                  each ->
                      each.getCause() == change.getCause() && each.getFrom().equals(change.getTo()))
              .findFirst()
              .orElse(null);
      if (left == null) {
        continue;
      }
      Effect effect = later.effect();
      if (!effect.tells()
          || inquiry.harm(transitions.get(arrival).effect()) < HARMED_SHARE * inquiry.size()) {
        continue;
      }
      if (later.changes().size() == 1 && -inquiry.harm(effect) >= HARMED_SHARE * inquiry.size()) {
        return Optional.of(Says.MENDED);
      }
      // A later value may have the same defect, so only the former one proves anything.
      if (left.getTo().equals(change.getFrom())
          && isClear(inquiry, effect)
          && -inquiry.harm(effect) < WELL_SHARE * inquiry.size()
          && inquiry.harm(new Effect(transitions.get(arrival).effect().before(), effect.after(), 1))
              >= HARMED_SHARE * inquiry.size()) {
        return Optional.of(Says.UNHELPED);
      }
    }
    return Optional.empty();
  }

  /** Whether no plateau can be taken for a difference as large as the fall. */
  private static boolean isClear(SuspectSearch inquiry, Effect effect) {
    return effect.tells() && (effect.settled() || inquiry.size() > inquiry.thresholds().drop());
  }

  public boolean provesHarm() {
    return harmed + mended > wellAlike + unhelped;
  }

  /**
   * Where several things changed at once, one host that is well with this one rules it out. Where
   * it is the only change, that takes two like hosts, since no other explanation would be left.
   */
  boolean provesHarmless(boolean amongOthers) {
    boolean harmsSome =
        mended > 0 || (harmed >= FEWEST_HARMED && wellAlike <= MOST_WELL_PER_HARMED * harmed);
    return !provesHarm()
        && (amongOthers ? well + unhelped >= 1 : (wellAlike >= 2 || unhelped > 0) && !harmsSome);
  }

  String harmClause() {
    String noun = Changes.fact(change).noun();
    return harmed > 0
        ? "that " + noun + " alone did the same on " + Units.count(harmed, "other host")
        : "leaving that " + noun + " mended " + Units.count(mended, "host");
  }

  String harmlessClause() {
    String noun = Changes.fact(change).noun();
    return well > 0
        ? "that " + noun + " is harmless on " + Units.count(well, "other host")
        : "going back to "
            + noun
            + " "
            + change.getFrom()
            + " did not help "
            + Units.count(unhelped, "host");
  }
}
