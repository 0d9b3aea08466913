package busgauge.collector.fleet;

import static java.util.stream.Collectors.joining;

import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.Link;
import busgauge.v1.Requirements;
import busgauge.v1.Series;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Holds a host to the figures that an operator stated. Both {@code qualify} and {@code expect} ask
 * here. Each answer is a clause such as {@code has 7 cards instead of 8}, or empty where the point
 * is met.
 */
public record RequirementChecks(Requirements required) {
  public Optional<String> cards(int cards) {
    return required.getCards() > 0 && cards != required.getCards()
        ? Optional.of("has " + Units.count(cards, "card") + " instead of " + required.getCards())
        : Optional.empty();
  }

  public Optional<String> link(Link link) {
    if (required.getLinkWidth() > 0 && !link.hasGeneration()) {
      return Optional.of("shows no PCIe link");
    }
    return Pcie.slower(Pcie.ceiling(link), linkCeiling())
        ? Optional.of(
            "has "
                + describe(link)
                + " instead of "
                + Pcie.describe(required.getLinkGeneration(), required.getLinkWidth()))
        : Optional.empty();
  }

  /** NaN where no link is required. */
  public double linkCeiling() {
    return Pcie.ceiling(required.getLinkGeneration(), required.getLinkWidth());
  }

  public Optional<String> rate(Series series, double bytesPerSecond) {
    return bytesPerSecond < required.getMinBytesPerSecond()
        ? Optional.of(
            describe(series, bytesPerSecond)
                + ", below the required "
                + Units.gigabytes(required.getMinBytesPerSecond()))
        : Optional.empty();
  }

  public static String describe(Link link) {
    return "a "
        + Pcie.describe(link)
        + " link"
        + (link.hasCapableGeneration() && !Pcie.upperEndUnknown(link) && !Pcie.degraded(link)
            ? ", which is all that its slot can do,"
            : "");
  }

  public static String describe(Series series, double bytesPerSecond) {
    return "reaches " + Units.gigabytes(bytesPerSecond) + " GB/s in " + SeriesNames.plain(series);
  }

  /** Such as {@code 8 cards, Gen5 x16, 50.00 GB/s}; empty where nothing is required. */
  public String words() {
    return Stream.of(
            required.getCards() > 0 ? Units.count(required.getCards(), "card") : "",
            required.getLinkWidth() > 0
                ? Pcie.describe(required.getLinkGeneration(), required.getLinkWidth())
                : "",
            required.getMinBytesPerSecond() > 0
                ? Units.gigabytes(required.getMinBytesPerSecond()) + " GB/s"
                : "")
        .filter(part -> !part.isEmpty())
        .collect(joining(", "));
  }
}
