package busgauge.kernels.bench;

import static busgauge.v1.Outcome.OUTCOME_CORRUPT;
import static busgauge.v1.Outcome.OUTCOME_FAILED;

import busgauge.kernels.opencl.HostMemory;
import busgauge.kernels.opencl.UnsupportedException;
import busgauge.model.SeriesKeys;
import busgauge.v1.Measurement;
import busgauge.v1.PeerPath;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.jocl.CLException;

/** Times and verifies copies between cards. */
public final class PeerBench {
  private static final int WARM_UPS = 2;
  private static final int SAMPLES = 5;

  private final CardPairs cards;
  private final List<String> addresses;
  private final ByteBuffer host;
  private Pattern pattern = new Pattern((int) System.nanoTime());

  public PeerBench(CardPairs cards, List<String> addresses, int sizeBytes) {
    this.cards = cards;
    this.addresses = addresses;
    host = HostMemory.aligned(sizeBytes);
  }

  /** Whatever goes wrong with this one pair is its outcome. */
  public Measurement.Builder measure(int from, int to, boolean bothWays) {
    Measurement.Builder result =
        Measurement.newBuilder()
            .setSeries(SeriesKeys.peerCopy(addresses.get(to), host.capacity(), bothWays));
    DoubleSupplier copy = () -> bothWays ? cards.exchange(from, to) / 2 : cards.copy(from, to);
    try {
      PeerPath path = cards.connect(from, to);
      for (int i = 0; i < WARM_UPS; i++) {
        var unused = copy.getAsDouble();
      }
      // After the warm-up, so that the data which is verified can only have come from the timed
      // copies.
      Map<Integer, Pattern> expected =
          bothWays ? Map.of(to, fill(from), from, fill(to)) : Map.of(to, fill(from));
      Sampler.Samples samples =
          new Sampler.Samples(Stream.generate(copy::getAsDouble).limit(SAMPLES).toList());
      expected.forEach(
          (card, sent) -> {
            sent.next().fill(host);
            cards.read(card, host);
            sent.verify(host);
          });
      Bench.summarise(host.capacity(), cards.timing(), samples, result);
      return result.setPeerPath(path);
    } catch (CorruptDataException e) {
      return result.setOutcome(OUTCOME_CORRUPT).setNote(String.valueOf(e.getMessage()));
    } catch (CLException | UnsupportedException e) {
      return result.setOutcome(OUTCOME_FAILED).setNote(String.valueOf(e.getMessage()));
    }
  }

  public String address(int card) {
    return addresses.get(card);
  }

  /** Gives a card's source buffer new content, and returns that. */
  private Pattern fill(int card) {
    pattern = pattern.next();
    pattern.fill(host);
    cards.fill(card, host);
    return pattern;
  }
}
