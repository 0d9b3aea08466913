package busgauge.collector.ingest;

import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSPECIFIED;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Labels;
import busgauge.model.SeriesKeys;
import busgauge.model.SiteLabels;
import busgauge.v1.Heartbeat;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** The limits that a run must keep to, whether it comes from an agent or from a run table. */
public final class RunCheck {
  public static final int MOST_CARDS_A_HOST = 64;

  public static final int MOST_MEASUREMENTS = 512;
  private static final int MOST_SUBJECTS = 250_000;
  private static final int MOST_BYTES = 128 << 10;
  private static final int MOST_HOPS = 32;
  private static final int MOST_DETAIL_CHARACTERS = 2000;
  private static final double HIGHEST_BYTES_PER_SECOND = 1e15;
  private static final Instant EARLIEST = Instant.parse("2000-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");

  private RunCheck() {}

  /** Why the run cannot be stored. */
  public static Optional<String> problem(Run run) {
    if (run.getTimeUnixMillis() < EARLIEST.toEpochMilli()
        || run.getTimeUnixMillis() >= LATEST.toEpochMilli()) {
      return Optional.of("its time is not between the years 2000 and 2200");
    }
    if (run.getStatus() == RUN_STATUS_UNSPECIFIED) {
      return Optional.of("it has no status");
    }
    if (run.getSerializedSize() > MOST_BYTES
        || run.getMeasurementsCount() > MOST_MEASUREMENTS
        || run.getLink().getHopsCount() > MOST_HOPS
        || run.getHostCardsCount() > 4 * MOST_CARDS_A_HOST
        || run.getDetail().length() > MOST_DETAIL_CHARACTERS) {
      return Optional.of(
          "it passes a limit: "
              + Units.size(MOST_BYTES)
              + ", "
              + MOST_MEASUREMENTS
              + " measurements, "
              + MOST_HOPS
              + " hops, "
              + 4 * MOST_CARDS_A_HOST
              + " listed cards or "
              + MOST_DETAIL_CHARACTERS
              + " characters of detail");
    }
    return label("id", run.getId(), true)
        .or(() -> label("host", run.getHost(), true))
        .or(() -> label("pci", run.getCard().getPci(), true))
        .or(() -> facts(run))
        .or(() -> SiteLabels.problem(run.getLabels()))
        .or(() -> measurements(run));
  }

  /** Why an agent's heartbeat cannot be taken. */
  public static Optional<String> problem(Heartbeat heartbeat) {
    return label("host", heartbeat.getHost(), true)
        .or(() -> label("agent version", heartbeat.getAgentVersion(), false))
        .or(() -> label("instance", heartbeat.getInstance(), false))
        .or(
            () ->
                heartbeat.getDroppedRuns() < 0
                        || heartbeat.getOffForSeconds() < 0
                        || heartbeat.getSpooledRuns() < 0
                    ? Optional.of("a count is negative")
                    : Optional.empty());
  }

  /** Why the fleet cannot take in a card or a host. One that it has always has room. */
  static Optional<String> noRoomFor(SubjectKey key, Fleet fleet) {
    if (fleet.get(key).hasCard() || fleet.get(key).hasHost()) {
      return Optional.empty();
    }
    if (fleet.keys().size() - fleet.retiredKeys().size() >= MOST_SUBJECTS) {
      return Optional.of("the fleet has " + MOST_SUBJECTS + " hosts and cards already");
    }
    return key.kind() == SubjectKey.Kind.CARD
            && Cards.present(fleet.cardsOf(key.name())).size() >= MOST_CARDS_A_HOST
        ? Optional.of(
            "its host has " + MOST_CARDS_A_HOST + " cards already; retire those that are gone")
        : Optional.empty();
  }

  public static boolean isRate(double bytesPerSecond) {
    return bytesPerSecond >= 1 && bytesPerSecond <= HIGHEST_BYTES_PER_SECOND;
  }

  private static Optional<String> label(String name, String text, boolean required) {
    return Labels.problem(text, required).map(problem -> "its " + name + " " + problem);
  }

  private static Optional<String> measurements(Run run) {
    Set<Series> seen = new HashSet<>();
    for (Measurement measurement : run.getMeasurementsList()) {
      Series series = measurement.getSeries();
      if (!SeriesKeys.complete(series)) {
        return Optional.of("a measurement lacks its method, memory flag, direction or size");
      }
      Optional<String> peer =
          label("peer_pci", series.getPeerPci(), series.getMethod() == METHOD_PEER_COPY);
      if (peer.isPresent()) {
        return peer;
      }
      if (!seen.add(series)) {
        return Optional.of("it has " + SeriesNames.name(series) + " twice");
      }
      boolean sound =
          (!measurement.hasBytesPerSecond() || isRate(measurement.getBytesPerSecond()))
              && isRatio(measurement.getSpreadRatio())
              && isRatio(measurement.getOverlapRatio());
      if (!sound) {
        return Optional.of(SeriesNames.name(series) + " has an impossible rate or ratio");
      }
    }
    return Optional.empty();
  }

  private static boolean isRatio(double value) {
    return Double.isFinite(value) && value >= 0;
  }

  private static Optional<String> facts(Run run) {
    for (Fact fact : Fact.values()) {
      Optional<String> problem =
          switch (fact.type()) {
            case TEXT -> label(fact.word(), fact.of(run), false);
            case WHOLE -> Optional.empty();
            case RATIO ->
                fact.value(run) instanceof Double ratio && !(ratio >= 0 && ratio <= 1)
                    ? Optional.of("its " + fact.word() + " is not from 0 to 1")
                    : Optional.empty();
          };
      if (problem.isPresent()) {
        return problem;
      }
    }
    return Optional.empty();
  }
}
