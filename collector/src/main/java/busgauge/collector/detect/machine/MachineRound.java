package busgauge.collector.detect.machine;

import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.Topic;
import busgauge.state.AcceptedCourse;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Course;
import busgauge.state.CourseOrBuilder;
import busgauge.v1.FindingEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Judges a host's cards together. Their runs arrive one by one, so it waits for the last of a
 * round.
 */
public record MachineRound(Fleet fleet, Thresholds thresholds, long nowMillis) {
  /** The runs of one round begin within this time. */
  private static final Duration SAME_ROUND = Duration.ofMinutes(10);

  /** {@code measureAgain} asks for another round of the whole machine. */
  public record Outcome(List<FindingEvent> events, boolean measureAgain) {}

  /** {@code card} has just had a run. */
  public Outcome review(CardState card) {
    boolean complete = card.getMachine().getWaiting() && roundIsComplete(card);
    if (!complete && !PeerLinks.concerns(card)) {
      return new Outcome(List.of(), false);
    }
    List<Review> cards = reviews(card.getHost());
    boolean again = false;
    if (complete) {
      List<Review> round = cards.stream().filter(each -> inRound(each.card)).toList();
      again = SharedUplinks.count(round);
      again |= PeerLinks.count(round);
      round.forEach(each -> each.card.getMachineBuilder().clearWaiting());
      SharedUplinks.report(cards);
    }
    PeerLinks.report(cards);
    return new Outcome(cards.stream().flatMap(each -> each.save().stream()).toList(), again);
  }

  private boolean roundIsComplete(CardState card) {
    List<CardState> cards = fleet.cardsOf(card.getHost());
    Set<String> arrived =
        cards.stream().filter(this::inRound).map(CardState::getPci).collect(toSet());
    List<String> peers =
        card.getMachine().getFiguresList().stream()
            .map(row -> row.getSeries().getPeerPci())
            .filter(pci -> !pci.isEmpty())
            .toList();
    List<String> listed = card.getLast().getHostCardsList();
    return arrived.size() > 1
        && arrived.containsAll(
            !peers.isEmpty()
                ? peers
                : cards.stream()
                    .filter(
                        other ->
                            other.getMachine().getFiguresCount() > 0
                                && !other.getVacated()
                                && !Cards.hasFinding(other, FINDING_KIND_VANISHED)
                                && (listed.isEmpty() || listed.contains(other.getPci())))
                    .map(CardState::getPci)
                    .toList());
  }

  private boolean inRound(CardStateOrBuilder card) {
    return card.getMachine().getWaiting()
        && Math.abs(nowMillis - card.getMachine().getUnixMillis()) <= SAME_ROUND.toMillis();
  }

  /**
   * Makes the levels behind a card's finding the usual ones, in all cards of its host. Returns how
   * they were.
   */
  public List<AcceptedCourse> accept(String host, String holder, Topic topic) {
    List<AcceptedCourse> before = new ArrayList<>();
    for (Review review : reviews(host)) {
      List<Course.Builder> courses = Courses.on(topic, review.card.getMachineBuilder());
      for (int place = 0; place < courses.size(); place++) {
        Course.Builder course = courses.get(place);
        if (course.getHolder().isEmpty()
            ? course.getLow().getBadRuns() > 0
            : course.getHolder().equals(holder)) {
          before.add(
              AcceptedCourse.newBuilder()
                  .setPci(review.card.getPci())
                  .setPlace(place)
                  .setCourse(course)
                  .build());
          course
              .setUsual(course.getLatest())
              .setAccepted(true)
              .clearWasDirect()
              .clearLow()
              .clearExpected()
              .clearHolder();
        }
      }
      var unused = review.save();
    }
    return before;
  }

  /**
   * False once the card's own courses among those are back; those of other cards are not looked at.
   */
  public static boolean stillLow(CardState card, Topic topic, List<AcceptedCourse> before) {
    List<Course.Builder> courses = Courses.on(topic, card.getMachine().toBuilder());
    return before.stream()
        .anyMatch(
            saved ->
                !saved.getPci().equals(card.getPci())
                    ? before.stream().noneMatch(other -> other.getPci().equals(card.getPci()))
                    : saved.getPlace() < courses.size()
                        && asLow(courses.get(saved.getPlace()), saved.getCourse()));
  }

  private static boolean asLow(CourseOrBuilder now, Course was) {
    return now.getStaged()
        || Math.abs(now.getLatest() - was.getLatest())
            < Math.abs(now.getLatest() - was.getExpected());
  }

  /** The reverse. Returns whether any of them is still low. */
  public boolean takeBack(String host, Topic topic, List<AcceptedCourse> before) {
    boolean low = false;
    for (Review review : reviews(host)) {
      List<Course.Builder> courses = Courses.on(topic, review.card.getMachineBuilder());
      for (AcceptedCourse saved : before) {
        Course was = saved.getCourse();
        if (saved.getPci().equals(review.card.getPci())
            && saved.getPlace() < courses.size()
            && courses.get(saved.getPlace()).getSeries().equals(was.getSeries())) {
          Course.Builder course = courses.get(saved.getPlace());
          course
              .setAccepted(was.getAccepted())
              .setUsual(was.getUsual())
              .setWasDirect(was.getWasDirect());
          if (asLow(course, was)) {
            course.setLow(was.getLow()).setExpected(was.getExpected()).setHolder(was.getHolder());
            low = true;
          }
        }
      }
      var unused = review.save();
    }
    return low;
  }

  private List<Review> reviews(String host) {
    return fleet.cardsOf(host).stream()
        .filter(card -> card.hasMachine() && !card.getVacated())
        .sorted(comparing(CardState::getPci))
        .map(card -> new Review(fleet, thresholds, card, nowMillis))
        .toList();
  }
}
