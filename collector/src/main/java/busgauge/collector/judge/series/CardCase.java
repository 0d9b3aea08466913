package busgauge.collector.judge.series;

import static busgauge.state.Signal.SIGNAL_INTACT;
import static busgauge.state.Signal.SIGNAL_NVLINKS;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.Method.METHOD_PING_PONG;
import static java.util.Comparator.comparingLong;

import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Circumstance;
import busgauge.collector.history.Periods;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.model.Bound;
import busgauge.model.SeriesKeys;
import busgauge.state.Fall;
import busgauge.v1.Direction;
import busgauge.v1.Series;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One card's series, each ready to be judged, and each a witness for the others. For one thread.
 */
public final class CardCase implements SeriesCase.Witnesses {
  private static final Duration FORGOTTEN_AFTER = Duration.ofDays(30);

  public final CardHistory history;
  public final Periods periods;
  public final Thresholds thresholds;

  private final LongPredicate comparable;
  private final LongPredicate notRolledBack;
  final boolean hadOtherCards;
  private final Map<SeriesId, SeriesCase> cases = new HashMap<>();
  private @Nullable List<SeriesCase> levelled;

  public CardCase(CardHistory history, Thresholds thresholds) {
    this.history = history;
    this.thresholds = thresholds;
    periods = history.periods();
    comparable = periods.comparable();
    notRolledBack = periods.notRolledBack();
    hadOtherCards =
        periods.all().stream().anyMatch(period -> !Periods.sameCard(period, periods.latest()));
  }

  /** The series of rates that are still measured. */
  public List<SeriesCase> rates() {
    return levelled().stream().filter(series -> series.id.isRate()).toList();
  }

  /** The same with the number of NVLinks: all that have a baseline. */
  public List<SeriesCase> levelled() {
    if (levelled == null) {
      levelled =
          history.ids().stream()
              .filter(id -> (id.isRate() || id.signal() == SIGNAL_NVLINKS) && stillMeasured(id))
              .map(this::of)
              .toList();
    }
    return levelled;
  }

  /** False once the card has been measured for 30 days without the series. */
  public boolean stillMeasured(SeriesId id) {
    return history.series(SIGNAL_INTACT).lastMillis() - history.series(id).lastMillis()
        < FORGOTTEN_AFTER.toMillis();
  }

  /** Whether a fall's levels can be held against today's figures. */
  public boolean onPresentScale(Fall fall) {
    int method = periods.latest().getFacts().getMethodVersion();
    return (fall.getMethodVersion() == 0 || fall.getMethodVersion() == method)
        && (!periods.degraded(periods.latest()) || comparable(fall.getOnsetUnixMillis()));
  }

  public SeriesCase of(SeriesId id) {
    return cases.computeIfAbsent(id, unused -> during(id, comparable));
  }

  private SeriesCase during(SeriesId id, LongPredicate times) {
    long sinceMillis = history.standardSinceMillis(id);
    // A failed run, or a lost NVLink, means the same whatever the link and the method.
    SeriesHistory figures =
        id.isRate() || id.isJoint()
            ? history.series(id).during(id.isRate() ? times : this::sameCard)
            : history.series(id);
    return new SeriesCase(
        id,
        figures,
        sinceMillis == 0 ? notRolledBack : notRolledBack.and(millis -> millis >= sinceMillis),
        periods,
        thresholds,
        this);
  }

  private boolean sameCard(long millis) {
    return Periods.sameCard(periods.at(millis), periods.latest());
  }

  /** The baseline of the cards that the slot had before; zero where it had none of this model. */
  double formerBaseline(SeriesId id) {
    return !hadOtherCards ? 0 : during(id, periods.ofFormerCards()).norm.baseline();
  }

  /** Whether a figure of that time can be held against today's. */
  boolean comparable(long millis) {
    return comparable.test(millis);
  }

  @Override
  public double pinnedShare(Series series, long millis, boolean evenIfFallen) {
    return switch (series.getDirection()) {
      case DIRECTION_HOST_TO_DEVICE, DIRECTION_READ ->
          share(DIRECTION_HOST_TO_DEVICE, millis, evenIfFallen);
      case DIRECTION_DEVICE_TO_HOST, DIRECTION_WRITE ->
          share(DIRECTION_DEVICE_TO_HOST, millis, evenIfFallen);
      // Both ways at once loses what each way does.
      case DIRECTION_BIDIRECTIONAL,
          DIRECTION_DEVICE_TO_DEVICE,
          DIRECTION_HOST_TO_HOST,
          DIRECTION_UNSPECIFIED,
          UNRECOGNIZED ->
          share(DIRECTION_HOST_TO_DEVICE, millis, evenIfFallen)
              * share(DIRECTION_DEVICE_TO_HOST, millis, evenIfFallen);
    };
  }

  private double share(Direction direction, long millis, boolean evenIfFallen) {
    return newest(
            each -> each.bound == Bound.PINNED && each.id.series().getDirection() == direction)
        .map(
            pinned -> {
              List<Sample> since = pinned.history.between(millis, Long.MAX_VALUE);
              Sample then = since.isEmpty() ? pinned.latest() : since.get(0);
              double share = Math.min(1, then.value() / pinned.norm.baseline());
              return evenIfFallen || share >= 1 - pinned.allowance() ? share : 1;
            })
        .orElse(1.0);
  }

  /** Of those that have a baseline, the one that was measured last, and of those the largest. */
  private Optional<SeriesCase> newest(Predicate<SeriesCase> wanted) {
    return history.ids().stream()
        .filter(
            id -> SeriesKeys.isPinned(id.series()) || id.series().getMethod() == METHOD_PING_PONG)
        .map(this::of)
        .filter(
            each ->
                each.norm.baseline() > 0 && !each.history.recent().isEmpty() && wanted.test(each))
        .max(
            comparingLong((SeriesCase each) -> each.history.lastMillis())
                .thenComparingLong(each -> each.id.series().getSizeBytes()));
  }

  private Optional<SeriesCase> pingPong(Direction direction) {
    return newest(
        each ->
            each.id.series().getMethod() == METHOD_PING_PONG
                && each.id.series().getDirection() == direction
                && each.history.lastMillis() == history.series(SIGNAL_INTACT).lastMillis());
  }

  @Override
  public boolean linkFell() {
    return pingPong(DIRECTION_DEVICE_TO_HOST)
        .filter(link -> link.latest().value() < (1 - link.allowance()) * link.norm.baseline())
        .isPresent();
  }

  @Override
  public boolean linkWell() {
    // Slow memory can slow even small uploads, since the processor's cache is crowded then too.
    return pingPong(DIRECTION_DEVICE_TO_HOST).isPresent()
        && !linkFell()
        && pingPong(DIRECTION_HOST_TO_DEVICE)
            .filter(
                up ->
                    !up.latest().has(Circumstance.SLOW_MEMORY)
                        && up.latest().value() < (1 - thresholds.drop()) * up.norm.baseline())
            .isEmpty();
  }
}
