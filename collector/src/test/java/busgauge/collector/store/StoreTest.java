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
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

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
    for (double share : List.of(1.0, 0.5, 0.9)) {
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
