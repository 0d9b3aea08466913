package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_BIOS;
import static busgauge.v1.Cause.CAUSE_CHIPSET;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static java.util.stream.Collectors.joining;

import busgauge.state.CardState;
import busgauge.v1.Cause;
import busgauge.words.Fact;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Looks for what a slow card has in common with other slow cards, and with no healthy one. */
final class SharedTraits {
  /** A card this far towards the outlier threshold is slow, though it may have no finding. */
  private static final double SLOW = 0.75;

  private static final int FEWEST_HOSTS = 2;

  private SharedTraits() {}

  static Blame blame(Review review) {
    List<CardState> others =
        review
            .fleet
            .cards()
            .filter(
                other ->
                    other.hasPeerShortfall()
                        && !other.getVacated()
                        && !(other.getHost().equals(review.card.getHost())
                            && other.getPci().equals(review.card.getPci())))
            .toList();
    Map<Cause, Blame> fitting = new EnumMap<>(Cause.class);
    Changes.SHARED.forEach(
        (cause, fact) ->
            separates(review, others, cause, fact).ifPresent(blame -> fitting.put(cause, blame)));
    // Boards of one chipset have BIOS versions of their own, which then prove nothing more.
    if (fitting.containsKey(CAUSE_CHIPSET)) {
      fitting.remove(CAUSE_BIOS);
    }
    if (fitting.size() == 1) {
      return fitting.values().iterator().next();
    }
    return new Blame(
        CAUSE_UNKNOWN,
        "",
        fitting.isEmpty()
            ? ""
            : "and the slow hosts share their "
                + fitting.keySet().stream().map(Changes::noun).collect(joining(" and "))
                + ", which nothing tells apart yet");
  }

  private static Optional<Blame> separates(
      Review review, List<CardState> others, Cause cause, Fact fact) {
    String value = fact.of(review.card.getJudged());
    Set<String> slowHosts = new HashSet<>(Set.of(review.card.getHost()));
    boolean wellWithout = false;
    for (CardState other : others) {
      String theirs = fact.of(other.getJudged());
      boolean slow = other.getPeerShortfall() >= SLOW;
      boolean alike = PeerIndex.alike(review.card, other);
      if (!theirs.equals(value)) {
        wellWithout |= alike && !slow && !theirs.isEmpty();
      } else if (slow) {
        slowHosts.add(other.getHost());
      } else if (alike) {
        return Optional.empty();
      }
    }
    return !value.isEmpty()
            && wellWithout
            && slowHosts.size() >= FEWEST_HOSTS
            && !mostlyWell(others, fact, value, slowHosts.size())
        ? Optional.of(
            new Blame(
                cause,
                value,
                "and like cards are slow on all "
                    + slowHosts.size()
                    + " hosts with "
                    + Changes.noun(cause)
                    + " "
                    + value
                    + " and well on others"))
        : Optional.empty();
  }

  /** Two slow cards share a common trait by chance, as the many well ones with it then show. */
  private static boolean mostlyWell(
      List<CardState> others, Fact fact, String value, int slowHosts) {
    return others.stream()
            .filter(
                other ->
                    other.getPeerShortfall() < SLOW && fact.of(other.getJudged()).equals(value))
            .map(CardState::getHost)
            .distinct()
            .count()
        > 2L * slowHosts;
  }
}
