package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_BIOS;
import static busgauge.v1.Cause.CAUSE_CHIPSET;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static java.util.stream.Collectors.joining;

import busgauge.model.Fact;
import busgauge.state.CardState;
import busgauge.v1.Cause;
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

    Map<Cause, Blame> fitting = new EnumMap<>(Cause.class);
    Changes.SHARED.forEach(
        (cause, fact) ->
            separates(review, cause, fact).ifPresent(blame -> fitting.put(cause, blame)));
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

  private static Optional<Blame> separates(Review review, Cause cause, Fact fact) {
    String value = fact.of(review.card.getJudged());
    if (value.isEmpty()) {
      return Optional.empty();
    }
    List<CardState> sharing =
        review
            .fleet
            .witnesses(
                other ->
                    other.hasPeerShortfall()
                        && fact.of(other.getJudged()).equals(value)
                        && !(other.getHost().equals(review.card.getHost())
                            && other.getPci().equals(review.card.getPci())))
            .toList();
    Set<String> slowHosts = new HashSet<>(Set.of(review.card.getHost()));
    sharing.stream()
        .filter(other -> other.getPeerShortfall() >= SLOW)
        .forEach(other -> slowHosts.add(other.getHost()));
    boolean separated =
        slowHosts.size() >= FEWEST_HOSTS
            && sharing.stream().noneMatch(other -> wellAlike(review, other))
            && !mostlyWell(sharing, slowHosts.size())
            && review
                .fleet
                .witnesses(
                    other ->
                        wellAlike(review, other)
                            && !fact.of(other.getJudged()).isEmpty()
                            && !fact.of(other.getJudged()).equals(value))
                .findAny()
                .isPresent();
    return separated
        ? Optional.of(
            new Blame(
                cause,
                value,
                "and like cards are slow on all "
                    + slowHosts.size()
                    + " compared hosts with "
                    + Changes.noun(cause)
                    + " "
                    + value
                    + " and well on others"))
        : Optional.empty();
  }

  private static boolean wellAlike(Review review, CardState other) {
    return other.hasPeerShortfall()
        && other.getPeerShortfall() < SLOW
        && PeerIndex.alike(review.card, other);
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
