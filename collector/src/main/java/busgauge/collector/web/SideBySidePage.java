package busgauge.collector.web;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.model.Quantiles;
import busgauge.state.CardState;
import busgauge.v1.Direction;
import busgauge.v1.Run;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Like cards' latest figures, by driver, chipset, kernel and BIOS. */
final class SideBySidePage {

  /** Healthy groups differ by less. */
  private static final double BEHIND = 0.9;

  record Bar(String figure, long percent, String shortfall, boolean behind) {}

  record Row(String value, long hosts, int cards, long findings, List<Bar> bars) {}

  record Model(String model, List<Row> rows) {}

  record Section(String heading, String fact, List<Model> models) {}

  record View(List<Section> sections) {}

  private SideBySidePage() {}

  static String render(List<CardState> all) {
    // A degraded link would be blamed on whichever group the card is in.
    List<CardState> cards =
        all.stream()
            .filter(card -> card.hasMeasured() && !Pcie.degraded(card.getMeasured().getLink()))
            .toList();
    List<Section> sections =
        Fact.FLEET_WIDE.stream()
            .map(fact -> new Section("By " + fact.noun(), fact.word(), models(cards, fact)))
            .filter(section -> !section.models().isEmpty())
            .toList();
    return Templates.render(
        "side-by-side",
        new Templates.Frame(
            "Side by side",
            cards.stream().anyMatch(card -> Templates.simulated(card.getMeasured().getCard())),
            false),
        new View(sections));
  }

  private static List<Model> models(List<CardState> cards, Fact fact) {
    return cards.stream()
        .filter(card -> !fact.of(card.getMeasured()).isEmpty())
        .collect(
            groupingBy(
                card -> Likeness.of(card.getMeasured()).label(),
                TreeMap::new,
                groupingBy(card -> label(card.getMeasured(), fact), TreeMap::new, toList())))
        .entrySet()
        .stream()
        .map(model -> new Model(model.getKey(), rows(model.getValue())))
        .toList();
  }

  private static String label(Run run, Fact fact) {
    return (fact.of(run) + (fact == Fact.CHIPSET ? " " + Fact.CHIPSET_NAME.of(run) : "")).strip();
  }

  private static List<Row> rows(Map<String, List<CardState>> groups) {
    Map<Direction, Double> best =
        Maps.toMap(
            Headline.DIRECTIONS,
            direction ->
                groups.values().stream()
                    .mapToDouble(group -> median(group, direction))
                    .max()
                    .orElse(0));
    return groups.entrySet().stream()
        .map(
            group ->
                new Row(
                    group.getKey(),
                    group.getValue().stream().map(CardState::getHost).distinct().count(),
                    group.getValue().size(),
                    group.getValue().stream().mapToLong(CardState::getFindingsCount).sum(),
                    best.entrySet().stream()
                        .map(top -> bar(median(group.getValue(), top.getKey()), top.getValue()))
                        .toList()))
        .toList();
  }

  private static Bar bar(double rate, double best) {
    double ratio = rate > 0 ? rate / best : 0;
    return new Bar(
        Units.gigabytesOrBlank(rate),
        Math.round(100 * ratio),
        rate > 0 && ratio < 0.99 ? "−" + Units.percent(1 - ratio) : "",
        rate > 0 && ratio < BEHIND);
  }

  private static double median(List<CardState> cards, Direction direction) {
    List<Double> rates =
        cards.stream()
            .map(card -> Headline.of(card.getMeasured(), direction).getBytesPerSecond())
            .filter(rate -> rate > 0)
            .toList();
    return rates.isEmpty() ? 0 : Quantiles.median(rates);
  }
}
