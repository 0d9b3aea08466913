package busgauge.collector.store;

import static busgauge.state.Shape.SHAPE_SHORTFALL;
import static busgauge.state.Shape.SHAPE_STEP;
import static busgauge.state.Signal.SIGNAL_NVLINKS;
import static busgauge.state.Signal.SIGNAL_NVLINK_ERRORS;
import static java.util.Comparator.comparingLong;

import busgauge.collector.history.SeriesId;
import busgauge.state.Fall;
import busgauge.state.Signal;
import busgauge.state.V4Acceptance;
import busgauge.state.V4Card;
import busgauge.state.V4Course;
import busgauge.state.V4Machine;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The falls that V4 kept as courses, of one host's cards; for migration V5. */
final class V4JointFalls {
  /** By the address of the card under which their finding stands. */
  private final ListMultimap<String, Fall> open = ArrayListMultimap.create();

  private final List<Fall> accepted = new ArrayList<>();

  /** The cards are by address. */
  V4JointFalls(Map<String, V4Card> cards) {
    new TreeMap<>(cards)
        .forEach(
            (pci, card) -> {
              V4Machine machine = card.getMachine();
              Streams.concat(
                      Stream.of(machine.getNvlinks()),
                      machine.getPairsList().stream(),
                      machine.getTogetherList().stream())
                  .forEach(
                      course ->
                          fall(pci, course, SIGNAL_NVLINKS)
                              .ifPresent(fall -> open.put(course.getHolder(), fall)));
              fall(pci, machine.getNvlinkErrors(), SIGNAL_NVLINK_ERRORS)
                  .ifPresent(fall -> open.put(machine.getNvlinkErrors().getHolder(), fall));
              card.getAcceptancesList().forEach(record -> accepted.addAll(acceptedBy(record)));
            });
  }

  static List<Fall> acceptedBy(V4Acceptance record) {
    return record.getCoursesList().stream()
        .flatMap(
            saved ->
                fall(
                    saved.getPci(),
                    saved.getCourse(),
                    saved.getPlace() == 0 ? SIGNAL_NVLINKS : SIGNAL_NVLINK_ERRORS)
                    .stream())
        .toList();
  }

  List<Fall> heldBy(String pci) {
    return open.get(pci);
  }

  /** Those that a card measured, accepted or not; oldest first. */
  List<Fall> measuredBy(String pci) {
    return Stream.concat(accepted.stream(), open.values().stream())
        .filter(fall -> fall.getPci().equals(pci))
        .sorted(comparingLong(Fall::getOnsetUnixMillis))
        .toList();
  }

  /** {@code signal} is what the course is about if it has no series. */
  private static Optional<Fall> fall(String pci, V4Course course, Signal signal) {
    return course.getExpected() == 0
        ? Optional.empty()
        : Optional.of(
            (course.hasSeries() ? SeriesId.of(course.getSeries()) : SeriesId.of(signal))
                .fall()
                .setPci(pci)
                .setShape(course.getByOthers() ? SHAPE_SHORTFALL : SHAPE_STEP)
                .setOnsetUnixMillis(course.getLow().getOnsetUnixMillis())
                .setConfirmedUnixMillis(course.getLow().getOnsetUnixMillis())
                .setBefore(course.getExpected())
                .setAfter(course.getLatest())
                .build());
  }
}
