package busgauge.collector.judge.cause;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static java.util.stream.Collectors.joining;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.model.Fact;
import busgauge.state.CardState;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Looks for what a slow card has in common with other slow cards, and with no healthy one. */
public final class SharedTraits {
  /** A card this far towards the outlier threshold is slow, though it may have no finding. */
  private static final double SLOW = 0.75;

  private static final int FEWEST_HOSTS = 2;

  private SharedTraits() {}

  public static Blame blame(CardDraft draft) {

    Map<Fact, Blame> fitting = new EnumMap<>(Fact.class);
    Fact.SHARED.forEach(
        fact -> separates(draft, fact).ifPresent(blame -> fitting.put(fact, blame)));
    // Boards of one chipset have BIOS versions of their own, which then prove nothing more.
    if (fitting.containsKey(Fact.CHIPSET)) {
      fitting.remove(Fact.BIOS);
    }
    // A driver, its kernel module and its runtime are one cause.
    if (fitting.keySet().stream().map(Fact::cause).distinct().count() == 1) {
      return fitting.values().iterator().next();
    }
    return new Blame(
        CAUSE_UNKNOWN,
        "",
        fitting.isEmpty()
            ? ""
            : "and the slow hosts share their "
                + fitting.keySet().stream().map(Fact::noun).collect(joining(" and "))
                + ", which nothing tells apart yet");
  }

  private static Optional<Blame> separates(CardDraft draft, Fact fact) {
    String value = fact.of(draft.facts());
    if (value.isEmpty()) {
      return Optional.empty();
    }
    Supplier<Stream<CardState>> others =
        () ->
            draft.fleet.cardsWith(
                fact,
                value,
                other ->
                    other.hasPeerShortfall()
                        && !SubjectKey.of(other).equals(SubjectKey.of(draft.card)));
    if (others.get().anyMatch(other -> wellAlike(draft, other))) {
      return Optional.empty();
    }
    List<CardState> sharing = others.get().toList();
    Set<String> slowHosts = new HashSet<>(Set.of(draft.card.getHost()));
    sharing.stream()
        .filter(other -> other.getPeerShortfall() >= SLOW)
        .forEach(other -> slowHosts.add(other.getHost()));
    boolean separated =
        slowHosts.size() >= FEWEST_HOSTS
            && !mostlyWell(sharing, slowHosts.size())
            && draft
                .fleet
                .hostsLike(
                    Cards.likeness(draft.card),
                    other ->
                        wellAlike(draft, other) && fact.changed(draft.facts(), Cards.setup(other)))
                .findAny()
                .isPresent();
    return separated
        ? Optional.of(
            new Blame(
                fact.cause(),
                value,
                "and like cards are slow on all "
                    + slowHosts.size()
                    + " compared hosts with "
                    + fact.noun()
                    + " "
                    + fact.shown(draft.facts())
                    + " and well on others"))
        : Optional.empty();
  }

  private static boolean wellAlike(CardDraft draft, CardState other) {
    return other.hasPeerShortfall()
        && other.getPeerShortfall() < SLOW
        && Cards.likeness(draft.card).equals(Cards.likeness(other));
  }

  /** Two slow cards share a common trait by chance, as the many well ones with it then show. */
  private static boolean mostlyWell(List<CardState> sharing, int slowHosts) {
    return sharing.stream()
            .filter(other -> other.getPeerShortfall() < SLOW)
            .map(CardState::getHost)
            .distinct()
            .count()
        > 2L * slowHosts;
  }
}
