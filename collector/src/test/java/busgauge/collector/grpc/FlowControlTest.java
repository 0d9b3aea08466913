package busgauge.collector.grpc;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.ledger.Ledger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlowControlTest {
  private static final int MESSAGES_A_STREAM = 600;

  private final FlowControl flow = new FlowControl();

  @Test
  void aWindowWidensToItsLimitWhileTheLedgerKeepsUp() {
    AtomicInteger askedFor = new AtomicInteger(1);
    FlowControl.Window window = new FlowControl.Window(askedFor::addAndGet);
    IntStream.range(0, 100).forEach(unused -> flow.stored(window, 0, 1000));
    assertThat(askedFor.get() - 100).isEqualTo(FlowControl.WIDEST_WINDOW);
  }

  /**
   * A model of streams with endless backlogs, whose messages arrive after the batch that asked for
   * them.
   */
  @ParameterizedTest
  @ValueSource(ints = {1000, 10_000})
  void aFleetsBacklogComesInBurstsWithinBoundedMemoryAndNoHostGetsFarAhead(int streams) {
    Deque<Integer> waiting =
        IntStream.range(0, streams).boxed().collect(toCollection(ArrayDeque::new));
    List<Integer> asked = new ArrayList<>();
    List<FlowControl.Window> windows =
        IntStream.range(0, streams)
            .mapToObj(
                stream ->
                    new FlowControl.Window(more -> asked.addAll(Collections.nCopies(more, stream))))
            .toList();
    int[] stored = new int[streams];
    int mostWaiting = 0;
    int inBursts = 0;
    int previous = -1;
    for (int total = 0; total < MESSAGES_A_STREAM * streams; ) {
      for (int stream :
          Stream.generate(waiting::poll)
              .limit(Math.min(Ledger.LARGEST_BATCH, waiting.size()))
              .toList()) {
        flow.stored(windows.get(stream), waiting.size(), streams);
        inBursts += stream == previous ? 1 : 0;
        previous = stream;
        stored[stream]++;
        total++;
      }
      waiting.addAll(asked);
      asked.clear();
      mostWaiting = Math.max(mostWaiting, waiting.size());
    }
    IntSummaryStatistics progress = Arrays.stream(stored).summaryStatistics();

    assertThat(mostWaiting).isLessThan(streams + 2 * FlowControl.MESSAGES_IN_BURSTS);
    assertThat(inBursts).isGreaterThan(MESSAGES_A_STREAM * streams / 4);
    assertThat(progress.getMax() - progress.getMin()).isLessThan(2 * FlowControl.WIDEST_WINDOW);
  }
}
