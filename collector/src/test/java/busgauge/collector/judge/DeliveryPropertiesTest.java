package busgauge.collector.judge;

import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.Subject;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** However runs are delivered, the findings are those of the plain stream. */
class DeliveryPropertiesTest {
  private static final SimulatedLab LAB =
      new SimulatedLab(
          7,
          1,
          0.86,
          List.of(
              SimulatedLab.Story.NOTHING,
              SimulatedLab.Story.GOOD_DRIVER,
              SimulatedLab.Story.DRIVER_TO_HOST,
              SimulatedLab.Story.DRIVER_TO_HOST,
              SimulatedLab.Story.DRIVER_ROLLED_BACK,
              SimulatedLab.Story.LANES_REPAIRED,
              SimulatedLab.Story.BORN_SLOW,
              SimulatedLab.Story.DRIFT));
  private static final List<FindingEvent> PLAIN = LAB.events();

  @Property(seed = "1", tries = 8)
  void duplicatesChangeNothing(@ForAll long seed) {
    assertSameFindings(seed, earlier -> earlier);
  }

  @Property(seed = "2", tries = 8)
  void lateRunsChangeNothingHoweverBad(@ForAll long seed) {
    assertSameFindings(
        seed,
        earlier ->
            earlier.toBuilder()
                .setId("late")
                .setStatus(RUN_STATUS_CORRUPT)
                .setTimeUnixMillis(earlier.getTimeUnixMillis() - 1)
                .build());
  }

  @Property(seed = "3", tries = 8)
  void restartsChangeNothing(@ForAll long seed) throws InvalidProtocolBufferException {
    Random random = new Random(seed);
    Map<SubjectKey, byte[]> stored = new HashMap<>();
    List<FindingEvent> events = new ArrayList<>();
    Judge judge = new Judge(new Fleet(), Thresholds.DEFAULT);
    for (Run run : LAB.runs) {
      events.addAll(judge.judge(run).events());
      judge.fleet().changes().forEach((key, subject) -> stored.put(key, subject.toByteArray()));
      judge.fleet().keepChanges();
      if (random.nextInt(20) == 0) {
        judge = new Judge(new Fleet(), Thresholds.DEFAULT);
        List<SubjectKey> keys = new ArrayList<>(stored.keySet());
        Collections.shuffle(keys, random);
        for (SubjectKey key : keys) {
          judge.fleet().restore(key, Subject.parseFrom(stored.get(key)));
        }
      }
    }
    assertThat(events).isNotEmpty().isEqualTo(PLAIN);
  }

  private static void assertSameFindings(long seed, UnaryOperator<Run> extra) {
    Random random = new Random(seed);
    Script script = new Script();
    for (int i = 0; i < LAB.runs.size(); i++) {
      script.judge(LAB.runs.get(i));
      if (random.nextBoolean()) {
        script.judge(extra.apply(LAB.runs.get(random.nextInt(i + 1))));
      }
    }
    assertThat(script.events).isNotEmpty().isEqualTo(PLAIN);
  }
}
