package busgauge.collector.detect.machine;

import static busgauge.v1.Cause.CAUSE_PEER_LINK;
import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;
import static busgauge.v1.PeerPath.PEER_PATH_STAGED;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Topic;
import busgauge.model.Fact;
import busgauge.model.HostLoad;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.state.Course;
import busgauge.state.MachineState;
import busgauge.v1.Finding;
import busgauge.v1.Measurement;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds pairs of cards that are slow or staged, and tells them and lost NVLinks as one finding for
 * each card at fault.
 */
final class PeerLinks {
  /**
   * Many machines have fast and slow pairs by design, so a slow one must be below two thirds of
   * this many others.
   */
  private static final int FEWEST_SIBLINGS = 4;

  /**
   * Trouble that more cards than this would share the blame for is the host's, and is told once.
   */
  private static final int MOST_HOLDERS = 2;

  private record Pair(Review from, Review to, Measurement figure) {
    boolean crossesNodes() {
      return Fact.NUMA_NODE.changed(from.card.getMeasured(), to.card.getMeasured());
    }

    boolean staged() {
      return figure.getPeerPath() == PEER_PATH_STAGED;
    }

    boolean direct() {
      return figure.getPeerPath() == PEER_PATH_DIRECT;
    }
  }

  /** A confirmed course, the cards that may be at fault, and a clause that says what is wrong. */
  private record Trouble(Course.Builder course, List<String> cards, String clause) {
    /** A card's own NVLinks point at it more surely than all its pairs. */
    int weight() {
      return cards.size() == 1 ? 4 * WholeMachine.MOST_PEERS : 1;
    }
  }

  private PeerLinks() {}

  /** Whether a run that completes no round may still change a finding. */
  static boolean concerns(CardState card) {
    return Courses.confirmed(card.getMachine().getNvlinks())
        || Courses.confirmed(card.getMachine().getNvlinkErrors())
        || card.getFindingsList().stream().anyMatch(PeerLinks::isOurs);
  }

  /** Takes in a round's figures. Returns whether another round would settle something. */
  static boolean count(List<Review> round) {
    Map<String, Review> byAddress = Maps.uniqueIndex(round, review -> review.card.getPci());
    List<Pair> pairs =
        round.stream()
            .flatMap(
                from ->
                    from.card.getMachine().getFiguresList().stream()
                        .filter(
                            row ->
                                row.hasBytesPerSecond()
                                    && byAddress.containsKey(row.getSeries().getPeerPci()))
                        .map(
                            row ->
                                new Pair(
                                    from,
                                    requireNonNull(byAddress.get(row.getSeries().getPeerPci())),
                                    row)))
            .toList();
    boolean again = false;
    for (Pair pair : pairs) {
      again |=
          count(
              pair,
              pairs.stream()
                  .filter(
                      other -> !other.equals(pair) && other.crossesNodes() == pair.crossesNodes())
                  .toList());
    }
    return again;
  }

  private static boolean count(Pair pair, List<Pair> siblings) {
    Review review = pair.from();
    MachineState.Builder machine = review.card.getMachineBuilder();
    Course.Builder course =
        Courses.of(
            pair.figure().getSeries(), machine.getPairsBuilderList(), machine::addPairsBuilder);
    double rate = pair.figure().getBytesPerSecond();
    List<Double> direct =
        siblings.stream()
            .filter(Pair::direct)
            .map(other -> other.figure().getBytesPerSecond())
            .sorted()
            .toList();
    // What two thirds of the siblings reach directly.
    int rank = direct.size() - (2 * siblings.size() + 2) / 3;
    double common = siblings.size() < FEWEST_SIBLINGS || rank < 0 ? 0 : direct.get(rank);
    double byPast = course.getWasDirect() ? course.getUsual() : 0;
    double byOthers = common;
    if (!pair.staged()) {
      // Where the driver does not say that it is direct, the host's memory may limit it.
      if ((!pair.direct() && HostLoad.busy(review.card.getMeasured().getConditions()))
          || slowByItsSlot(pair.from())
          || slowByItsSlot(pair.to())) {
        return false;
      }
      double tolerance =
          pair.direct() ? review.thresholds.outlier() : review.thresholds.hostBoundDrop();
      byPast = Courses.missed(rate, course.getUsual(), tolerance);
      byOthers = Courses.missed(rate, common, tolerance);
    }
    boolean again = Courses.count(review, course, byPast, byOthers);
    Courses.take(
        course.setStaged(pair.staged()).setWasDirect(course.getWasDirect() || pair.direct()),
        rate,
        true);
    return again;
  }

  private static boolean slowByItsSlot(Review review) {
    return review.card.getDegradedLink().getBadRuns() > 0
        && review.card.getMeasured().getLink().getNvlinksActive() == 0;
  }

  static void report(List<Review> cards) {
    Set<String> present = cards.stream().map(review -> review.card.getPci()).collect(toSet());
    List<Trouble> all =
        cards.stream()
            .flatMap(PeerLinks::troubles)
            .filter(trouble -> present.containsAll(trouble.cards()))
            .sorted(comparingInt(Trouble::weight).reversed())
            .toList();
    Map<Review, List<Trouble>> byHolder = new LinkedHashMap<>();
    List<Trouble> left = new ArrayList<>(all);
    while (!left.isEmpty()) {
      // A tie goes to a card that has the finding already, which then keeps its id.
      Review holder =
          Collections.max(
              cards,
              comparingInt(
                      (Review review) ->
                          involving(review, left).stream().mapToInt(Trouble::weight).sum())
                  .thenComparing(review -> review.findings().stream().anyMatch(PeerLinks::isOurs)));
      byHolder.put(holder, involving(holder, left));
      left.removeAll(involving(holder, left));
    }
    Map<Review, List<Trouble>> told =
        byHolder.size() > MOST_HOLDERS
            ? Map.of(byHolder.keySet().iterator().next(), all)
            : byHolder;
    for (Review review : cards) {
      List<Trouble> troubles = told.getOrDefault(review, List.of());
      troubles.forEach(trouble -> trouble.course().setHolder(review.card.getPci()));
      if (troubles.isEmpty()) {
        review.close(
            PeerLinks::isOurs,
            involving(review, all).isEmpty()
                ? "its links to other cards are well again"
                : "it is part of another card's finding");
      } else {
        review.raise(describe(troubles));
      }
    }
  }

  private static Finding.Builder describe(List<Trouble> troubles) {
    Trouble first = troubles.get(0);
    String evidence =
        first.clause()
            + (troubles.size() > 1
                ? "; " + troubles.size() + " paths or links of this host are affected."
                : ".");
    return first.course().hasSeries()
        ? Courses.draftWithRates(first.course(), CAUSE_PEER_LINK, evidence)
        : Courses.draft(first.course(), CAUSE_PEER_LINK, evidence);
  }

  private static List<Trouble> involving(Review review, List<Trouble> troubles) {
    return troubles.stream()
        .filter(trouble -> trouble.cards().contains(review.card.getPci()))
        .toList();
  }

  private static Stream<Trouble> troubles(Review review) {
    MachineState.Builder machine = review.card.getMachineBuilder();
    String pci = review.card.getPci();
    List<Trouble> troubles = new ArrayList<>();
    if (Courses.confirmed(machine.getNvlinks())) {
      Course.Builder links = machine.getNvlinksBuilder();
      troubles.add(
          new Trouble(
              links,
              List.of(pci),
              "The card "
                  + pci
                  + " has "
                  + Math.round(links.getLatest())
                  + " NVLinks up, against "
                  + Math.round(links.getExpected())
                  + (links.getByOthers() ? " on its siblings" : " before")));
    }
    if (Courses.confirmed(machine.getNvlinkErrors())) {
      Course.Builder errors = machine.getNvlinkErrorsBuilder();
      troubles.add(
          new Trouble(
              errors,
              List.of(pci),
              "The NVLinks of "
                  + pci
                  + " count "
                  + Math.round(errors.getLatest())
                  + " errors from one run to the next, against "
                  + Math.round(errors.getUsual())
                  + " before"));
    }
    machine.getPairsBuilderList().stream()
        .filter(Courses::confirmed)
        .forEach(
            pair ->
                troubles.add(
                    new Trouble(
                        pair,
                        List.of(pci, pair.getSeries().getPeerPci()),
                        "Copies from "
                            + pci
                            + " to "
                            + pair.getSeries().getPeerPci()
                            + (pair.getStaged() ? " are staged through the host's memory, and" : "")
                            + " reach "
                            + Courses.rates(pair, "between other cards"))));
    return troubles.stream();
  }

  private static boolean isOurs(Finding finding) {
    return Topic.of(finding) == Topic.PEERS;
  }
}
