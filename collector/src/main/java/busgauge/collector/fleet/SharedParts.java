package busgauge.collector.fleet;

import busgauge.state.CardState;
import busgauge.state.Subject;
import busgauge.v1.Card;
import busgauge.v1.Link;
import busgauge.v1.Machine;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Lists;

/**
 * Lets cards share one copy of the parts that most of them have in common, to save memory. Each
 * result equals its argument.
 */
public final class SharedParts {
  private static final Interner<Series> SERIES = Interners.newWeakInterner();
  private static final Interner<Machine> MACHINES = Interners.newWeakInterner();
  private static final Interner<Link> LINKS = Interners.newWeakInterner();
  private static final Interner<Measurement> WITHOUT_RATES = Interners.newWeakInterner();

  private SharedParts() {}

  public static Run in(Run run) {
    Run.Builder shared =
        run.toBuilder()
            .setHost(run.getHost().intern())
            .clearHostCards()
            .addAllHostCards(Lists.transform(run.getHostCardsList(), String::intern))
            .clearMeasurements()
            .addAllMeasurements(run.getMeasurementsList().stream().map(SharedParts::in).toList());
    if (run.hasMachine()) {
      shared.setMachine(MACHINES.intern(run.getMachine()));
    }
    if (run.hasCard()) {
      shared.setCard(in(run.getCard()));
    }
    if (run.hasLink()) {
      shared.setLink(LINKS.intern(run.getLink()));
    }
    return shared.build();
  }

  private static Card in(Card card) {
    return card.toBuilder()
        .setPci(card.getPci().intern())
        .setName(card.getName().intern())
        .setDriver(card.getDriver().intern())
        .setPlatform(card.getPlatform().intern())
        .setVbios(card.getVbios().intern())
        .setKernelDriver(card.getKernelDriver().intern())
        .setRuntime(card.getRuntime().intern())
        .setPciId(card.getPciId().intern())
        .build();
  }

  private static Measurement in(Measurement measurement) {
    Measurement shared =
        measurement.hasSeries()
            ? measurement.toBuilder().setSeries(SERIES.intern(measurement.getSeries())).build()
            : measurement;
    return shared.hasBytesPerSecond() ? shared : WITHOUT_RATES.intern(shared);
  }

  /** For one that was read from the database, in which nothing is shared. */
  public static Subject in(Subject subject) {
    CardState card = subject.getCard();
    if (!card.hasMeasured()) {
      return subject;
    }
    CardState.Builder shared =
        card.toBuilder().setMeasured(in(card.getMeasured())).setLast(in(card.getLast()));
    shared
        .getLevelsBuilderList()
        .forEach(level -> level.setSeries(SERIES.intern(level.getSeries())));
    shared
        .getHistoryBuilder()
        .getSeriesBuilderList()
        .forEach(stored -> stored.setSeries(SERIES.intern(stored.getSeries())));
    shared
        .getHistoryBuilder()
        .getPeriodsBuilderList()
        .forEach(period -> period.setFacts(in(period.getFacts())));
    return subject.toBuilder().setCard(shared).build();
  }
}
