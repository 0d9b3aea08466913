package busgauge.collector.likeness;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Lab;
import busgauge.collector.simulate.SimulatedCard;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FleetAdviceIT {
  @Test
  void adviceOnSpeedRepeatsTheNextStepOfAFindingThatKnowsTheCause(@TempDir Path folder)
      throws Exception {
    try (Lab lab = new Lab(Lab.sqlite(folder))) {
      List<SimulatedCard> cards = Lab.cards(5);
      lab.rounds(10, cards);
      Lab.installBadDriver(cards.get(0));
      lab.rounds(4, cards);
      assertThat(lab.busgauge("status").out())
          .containsPattern("Advice on unlike_hosts.*\\n.*\\n  Next: Try another driver")
          .doesNotContain("No setting that busgauge can read");
    }
  }
}
