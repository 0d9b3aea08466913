package busgauge.collector.store;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.v1.Run;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreTest extends WithCore {
  @Test
  void pagesOfRunsNeitherRepeatNorSkipThoseOfOneMoment() {
    core.rounds(3, Lab.cards(5));
    Timeline.Filter all = new Timeline.Filter("", "", 0, Long.MAX_VALUE);
    List<Run> read = new ArrayList<>();
    for (int page = 0; page < 5; page++) {
      read.addAll(
          core.database.read(
              store ->
                  Streams.stream(
                          store
                              .runs()
                              .after(all, Iterables.getLast(read, Run.getDefaultInstance())))
                      .limit(4)
                      .map(entry -> entry.value().orElseThrow())
                      .toList()));
    }
    assertThat(read)
        .hasSize(15)
        .doesNotHaveDuplicates()
        .isSortedAccordingTo(comparingLong(Run::getTimeUnixMillis));
  }

  @Test
  void aSummaryKeepsTheTimesTheMedianAndTheSumOfErrors() {
    SimulatedCard card = Lab.card("h1");
    List<Run> runs = new ArrayList<>();
    for (double share : List.of(1.0, 0.92, 0.95)) {
      card.facts.getLinkBuilder().setCorrectableErrors(runs.isEmpty() ? 4 : 0);
      runs.add(card.run(core.now.plusSeconds(60L * runs.size()), series -> share));
    }
    List<Run> expanded = Summaries.expand(Iterables.getOnlyElement(Summaries.of(runs)));
    assertThat(expanded)
        .map(Run::getTimeUnixMillis)
        .isEqualTo(Lists.transform(runs, Run::getTimeUnixMillis));
    assertThat(expanded)
        .map(Run::getMeasurementsList)
        .containsOnly(runs.get(2).getMeasurementsList());
    assertThat(expanded)
        .map(run -> run.getLink().getCorrectableErrors())
        .containsExactly(2L, 1L, 1L);
  }

  @Test
  void aFailureHasOneType() {
    assertThatThrownBy(
            () -> core.database.read(store -> store.handle.execute("DELETE FROM nowhere")))
        .isInstanceOf(DatabaseException.class)
        .hasMessageContaining("nowhere");
  }

  /** SQLite ignores a setting that it does not know. */
  @Test
  void onlyTheWriterHasTheLargerCacheAndItStillSyncs(@TempDir Path folder) throws IOException {
    try (Database database = Database.inFile(Database.fileIn(folder))) {
      Store writer = database.connectToWrite();
      assertThat(pragma(writer, "cache_size")).isEqualTo(-16384);
      assertThat(pragma(writer, "wal_autocheckpoint")).isEqualTo(8192);
      assertThat(pragma(writer, "synchronous")).as("FULL").isEqualTo(2);
      database.discard(writer);
      int readersCache = database.read(store -> pragma(store, "cache_size"));
      assertThat(readersCache).isEqualTo(-2000);
    }
  }

  private static int pragma(Store store, String name) {
    return store.handle.select("PRAGMA " + name).mapTo(Integer.class).one();
  }

  @Test
  void summariesKeepSeparateStretchesOfADayApart() {
    SimulatedCard card = Lab.card("h1");
    List<Run> runs = new ArrayList<>();
    for (String driver : List.of("a", "a", "b", "a")) {
      card.facts.getCardBuilder().setDriver(driver);
      runs.add(card.run(core.now.plusSeconds(runs.size()), series -> 1));
    }
    assertThat(Summaries.of(runs))
        .map(summary -> summary.getTypical().getCard().getDriver())
        .containsExactly("a", "b", "a");
  }
}
