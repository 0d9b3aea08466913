package busgauge.collector.rig;

import busgauge.collector.simulate.SimulatedCard;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a {@link Core} on a new SQLite database. */
public abstract class WithCore {
  @TempDir protected Path folder;
  protected Core core;

  protected String emptyDatabase() throws Exception {
    return Lab.sqlite(folder);
  }

  @BeforeEach
  protected void openCore() throws Exception {
    core = new Core(emptyDatabase());
  }

  @AfterEach
  protected void closeCore() {
    core.close();
  }

  /** Four hosts, of which the first three get a driver that costs their downloads 14%. */
  @CanIgnoreReturnValue
  protected List<SimulatedCard> fleetWithABadDriver() {
    List<SimulatedCard> cards = Lab.cards(4);
    core.rounds(6, cards);
    cards.subList(0, 3).forEach(Lab::installBadDriver);
    core.rounds(3, cards);
    return cards;
  }
}
