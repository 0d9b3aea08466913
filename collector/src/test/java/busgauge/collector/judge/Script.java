package busgauge.collector.judge;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.Method.METHOD_PING_PONG;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.findings.AcceptedFalls;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.Units;
import busgauge.model.SeriesKeys;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.state.Decision;
import busgauge.v1.Action;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A judge, a clock and simulated cards, for telling one story at a time. */
final class Script {
  static final Series LINK_ALONE =
      SeriesKeys.of(
          METHOD_PING_PONG, MEMORY_FLAG_ALLOC_HOST_PTR, DIRECTION_DEVICE_TO_HOST, 512 * Units.KIB);

  final Judge judge;
  final List<FindingEvent> events = new ArrayList<>();
  Instant now = SimulatedLab.START;
  boolean askedAgain;

  Script() {
    this(Thresholds.DEFAULT);
  }

  Script(Thresholds thresholds) {
    judge = new Judge(new Fleet(), thresholds);
  }

  static SimulatedCard card(String host) {
    return card(host, "0000:17:00.0");
  }

  static SimulatedCard card(String host, String pci) {
    return new SimulatedCard(host, pci, "Simulated", 5, 16);
  }

  static SimulatedCard[] cards(int hosts) {
    return IntStream.range(0, hosts).mapToObj(i -> card("h" + i)).toArray(SimulatedCard[]::new);
  }

  void rounds(int count, SimulatedCard... cards) {
    for (int i = 0; i < count; i++) {
      now = now.plus(SimulatedLab.EVERY);
      for (SimulatedCard card : cards) {
        judge(card.run(now, series -> 1));
      }
    }
  }

  void judge(Run run) {
    Judge.Judged verdict = judge.judge(run);
    events.addAll(verdict.events());
    askedAgain = verdict.measureAgain();
  }

  void accept(SimulatedCard card) {
    events.addAll(
        judge.apply(
            Decision.newBuilder()
                .setAction(
                    Action.newBuilder().setReason("known").setTimeUnixMillis(now.toEpochMilli()))
                .addAccepted(
                    AcceptedFalls.choose(state(card), finding -> true, List.of()).orElseThrow())
                .build()));
  }

  CardState state(SimulatedCard card) {
    return judge
        .fleet()
        .get(SubjectKey.card(card.facts.getHost(), card.facts.getCard().getPci()))
        .getCard();
  }

  /** The events since the last call, such as {@code opened h0 drop driver}. */
  List<String> news() {
    List<String> news =
        events.stream()
            .map(
                event ->
                    String.join(
                        " ",
                        Vocabulary.EVENT.word(event.getType()),
                        event.getFinding().getHost().isEmpty()
                            ? "fleet"
                            : event.getFinding().getHost(),
                        Vocabulary.KIND.word(event.getFinding().getKind()),
                        Vocabulary.CAUSE.word(event.getFinding().getCause())))
            .toList();
    events.clear();
    return news;
  }
}
