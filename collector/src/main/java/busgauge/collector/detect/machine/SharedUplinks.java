package busgauge.collector.detect.machine;

import static busgauge.v1.Cause.CAUSE_HOST_MEMORY;
import static busgauge.v1.Cause.CAUSE_SHARED_UPLINK;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Topic;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.HostLoad;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.model.WholeMachine;
import busgauge.state.Course;
import busgauge.state.MachineState;
import busgauge.v1.Direction;
import busgauge.v1.Finding;
import busgauge.v1.Hop;
import busgauge.v1.Measurement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds cards that slow each other more than they used to, or than those of like hosts do. */
final class SharedUplinks {
  private static final int CARDS_ASKED = 128;

  private SharedUplinks() {}

  /** Takes in a round's figures. Returns whether another round would settle something. */
  static boolean count(List<Review> round) {
    // A card gets more of an uplink while its neighbour is ill, and that is not its usual rate.
    boolean well =
        round.stream()
            .allMatch(
                review ->
                    review.findings().isEmpty() && review.card.getDegradedLink().getBadRuns() == 0);
    boolean busy =
        round.stream().anyMatch(review -> HostLoad.busy(review.card.getMeasured().getConditions()));
    boolean again = false;
    for (Direction direction : Headline.DIRECTIONS) {
      double keptByOthers = keptByLikeHosts(round, direction);
      for (Review review : round) {
        MachineState.Builder machine = review.card.getMachineBuilder();
        Measurement together = WholeMachine.together(machine.getFiguresList(), direction);
        Measurement alone = Headline.of(review.card.getMeasured(), direction);
        if (!together.hasBytesPerSecond() || !alone.hasBytesPerSecond()) {
          continue;
        }
        Course.Builder course =
            Courses.of(
                together.getSeries(),
                machine.getTogetherBuilderList(),
                machine::addTogetherBuilder);
        double rate = together.getBytesPerSecond();
        double baseline =
            Math.max(alone.getBytesPerSecond(), Cards.baseline(review.card, alone.getSeries()));
        if (course.getRuns() == 0 && Cards.baseline(review.card, together.getSeries()) > 0) {
          // 0.1.0 kept it as a series of the card's own.
          course.setUsual(Cards.baseline(review.card, together.getSeries())).setRuns(2);
        }
        // What the card has lost on its own is another finding's matter.
        double byPast =
            Courses.missed(
                rate,
                Math.min(1, course.getUsual() / baseline) * alone.getBytesPerSecond(),
                review.thresholds.outlier());
        double byOthers =
            Courses.missed(
                rate, keptByOthers * alone.getBytesPerSecond(), review.thresholds.outlier());
        if (!busy || byPast + byOthers == 0) {
          again |= Courses.count(review, course, byPast, byOthers);
          Courses.take(course.setAlone(alone.getBytesPerSecond()), rate, well);
        }
      }
    }
    return again;
  }

  /**
   * The share of its own rate that the worst card of a typical like host keeps; zero for too few
   * hosts.
   */
  private static double keptByLikeHosts(List<Review> round, Direction direction) {
    Review any = round.get(0);
    Map<String, Double> worst = new HashMap<>();
    any.fleet
        .cardsLike(
            any.card,
            other ->
                other.getMachine().getTogetherCount() > 0
                    && !other.getHost().equals(any.card.getHost())
                    && !Fact.BOARD.changed(other.getMeasured(), any.card.getMeasured())
                    && Cards.present(any.fleet.cardsOf(other.getHost())).size() == round.size())
        .limit(CARDS_ASKED)
        .forEach(
            other ->
                other.getMachine().getTogetherList().stream()
                    .filter(
                        course ->
                            course.getSeries().getDirection() == direction && course.getAlone() > 0)
                    .forEach(
                        course ->
                            worst.merge(
                                other.getHost(),
                                Math.min(1, course.getLatest() / course.getAlone()),
                                Math::min)));
    // Of two hosts that disagree, neither is typical.
    return worst.size() < any.thresholds.minPeers()
        ? 0
        : worst.values().stream().sorted().toList().get((worst.size() - 1) / 2);
  }

  /** One finding for each switch, under one of its cards. */
  static void report(List<Review> cards) {
    List<Review> slow = cards.stream().filter(review -> low(review).findAny().isPresent()).toList();
    Map<String, List<Review>> groups =
        slow.stream()
            .collect(
                groupingBy(
                    review -> sharedUplink(toldWith(review, cards), cards),
                    TreeMap::new,
                    toList()));
    boolean visible = slow.stream().noneMatch(review -> uplink(review).isEmpty());
    boolean memory =
        visible
            && slow.size() == cards.size()
            && groups.size() > 1
            && groups.values().stream().noneMatch(SharedUplinks::fillsUplink);
    Set<Review> holders = new HashSet<>();
    (memory ? Map.of("", slow) : groups)
        .forEach(
            (uplink, group) -> {
              Review holder =
                  group.stream()
                      .filter(review -> review.findings().stream().anyMatch(SharedUplinks::isOurs))
                      .findFirst()
                      .orElse(group.get(0));
              holders.add(holder);
              group.stream()
                  .flatMap(SharedUplinks::low)
                  .forEach(course -> course.setHolder(holder.card.getPci()));
              holder.raise(describe(group, uplink, uplink.isEmpty() && visible));
            });
    cards.stream()
        .filter(review -> !holders.contains(review))
        .forEach(
            review ->
                review.close(
                    SharedUplinks::isOurs,
                    slow.contains(review)
                        ? "it is part of another card's finding"
                        : "the cards no longer slow each other"));
  }

  private static Finding.Builder describe(List<Review> group, String uplink, boolean memory) {
    Course.Builder worst =
        group.stream()
            .flatMap(SharedUplinks::low)
            .min(comparingDouble(course -> course.getLatest() / course.getExpected()))
            .orElseThrow();
    return Courses.draftWithRates(
        worst,
        memory ? CAUSE_HOST_MEMORY : CAUSE_SHARED_UPLINK,
        SeriesNames.heading(worst.getSeries())
            + " reach "
            + Courses.rates(worst, "on like hosts")
            + ", on "
            + Units.count(group.size(), "card")
            + " ("
            + group.stream().map(review -> review.card.getPci()).collect(joining(", "))
            + ")"
            + (memory
                ? ", though no uplink is full."
                : uplink.isEmpty()
                    ? ", whose switch is not visible."
                    : " behind the switch " + uplink + "."));
  }

  private static boolean fillsUplink(List<Review> group) {
    Hop top = group.get(0).card.getMeasured().getLink().getHops(0);
    return group.stream()
            .mapToDouble(
                review -> low(review).mapToDouble(Course.Builder::getLatest).min().orElseThrow())
            .sum()
        >= (1 - group.get(0).thresholds.outlier())
            * Slowness.HEALTHY_SHARE_OF_LINK
            * Pcie.ceiling(top.getGeneration(), top.getWidth());
  }

  /** Empty for a card that shares none, as far as can be seen. */
  private static String sharedUplink(Review review, List<Review> cards) {
    return cards.stream().anyMatch(other -> other != review && uplink(other).equals(uplink(review)))
        ? uplink(review)
        : "";
  }

  private static String uplink(Review review) {
    return Pcie.uplink(review.card.getMeasured().getLink());
  }

  private static Stream<Course.Builder> low(Review review) {
    return review.card.getMachineBuilder().getTogetherBuilderList().stream()
        .filter(Courses::confirmed);
  }

  private static boolean isOurs(Finding finding) {
    return Topic.of(finding) == Topic.TOGETHER;
  }

  /** A card that a repair has moved to another switch stays with its finding until that closes. */
  private static Review toldWith(Review review, List<Review> cards) {
    return cards.stream()
        .filter(
            holder ->
                low(review)
                    .allMatch(
                        course ->
                            course.getLow().getGoodRuns() > 0
                                && course.getHolder().equals(holder.card.getPci())))
        .findFirst()
        .orElse(review);
  }
}
