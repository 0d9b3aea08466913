package busgauge.collector.web;

import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.Verdict.VERDICT_REGRESSION;

import busgauge.collector.service.ComparisonService;
import busgauge.collector.service.SideBySide;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Headline;
import busgauge.model.Vocabulary;
import busgauge.v1.Direction;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Like cards' pinned figures by driver, chipset and the other shared facts, as compare sees them.
 */
final class SideBySidePage {
  /** The page reads many runs, so it is kept for this many times as long as it took to make. */
  private static final int KEPT_FOR = 20;

  /** One that took less is made afresh each time. */
  private static final Duration QUICK = Duration.ofSeconds(2);

  record Bar(String name, String figure, long percent, String shortfall, boolean behind) {}

  record Row(
      String value,
      long hosts,
      int cards,
      long findings,
      List<Bar> bars,
      String verdict,
      String base) {}

  record Model(String model, List<Row> rows) {}

  record Section(String heading, String fact, List<Model> models) {}

  record View(List<Section> sections, String time) {}

  private final ComparisonService comparison;
  private final Clock clock;
  private String kept = "";
  private long keptUntilNanos = System.nanoTime();

  SideBySidePage(ComparisonService comparison, Clock clock) {
    this.clock = clock;
    this.comparison = comparison;
  }

  synchronized String render() {
    long start = System.nanoTime();
    if (start - keptUntilNanos >= 0) {
      kept = render(comparison.sideBySide());
      long took = System.nanoTime() - start;
      keptUntilNanos = start + (took > QUICK.toNanos() ? KEPT_FOR * took : 0);
    }
    return kept;
  }

  private String render(SideBySide all) {
    List<Section> sections =
        all.byFactAndModel().entrySet().stream()
            .map(
                fact ->
                    new Section(
                        "By " + fact.getKey().noun(),
                        fact.getKey().word(),
                        fact.getValue().entrySet().stream()
                            .map(model -> new Model(model.getKey(), rows(model.getValue())))
                            .toList()))
            .toList();
    boolean simulated = Templates.simulated(comparison.snapshots().get().cards().stream());
    return Templates.render(
        "side-by-side",
        new Templates.Frame("Side by side", simulated, false),
        new View(sections, FindingText.minute(clock.millis())));
  }

  private static List<Row> rows(List<SideBySide.Value> values) {
    return values.stream()
        .map(
            value ->
                new Row(
                    value.name(),
                    value.users().hosts(),
                    value.users().cards(),
                    value.users().findings(),
                    Headline.DIRECTIONS.stream()
                        .map(direction -> bar(value, values, direction))
                        .toList(),
                    Vocabulary.VERDICT.word(value.verdict()).replace('_', ' '),
                    value.base()))
        .toList();
  }

  private static Bar bar(SideBySide.Value value, List<SideBySide.Value> all, Direction direction) {
    ToDoubleFunction<SideBySide.Value> rate = each -> each.rates().getOrDefault(direction, 0.0);
    double own = rate.applyAsDouble(value);
    double ratio = own > 0 ? own / all.stream().mapToDouble(rate).max().orElseThrow() : 0;
    boolean behind = value.verdict() == VERDICT_REGRESSION && own > 0 && ratio < 0.99;
    return new Bar(
        direction == DIRECTION_HOST_TO_DEVICE ? "uploads" : "downloads",
        Units.gigabytesOrBlank(own),
        Math.round(100 * ratio),
        behind ? "−" + Units.percent(1 - ratio) : "",
        behind);
  }
}
