package busgauge.collector.simulate;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_FAR_NODE;
import static busgauge.v1.Outcome.OUTCOME_MEASURED;
import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;
import static busgauge.v1.PeerPath.PEER_PATH_STAGED;

import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.v1.Direction;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Simulated cards of one host, two to a switch and all joined by NVLink. Change it, then ask it for
 * a round.
 */
public final class SimulatedMachine {
  private static final int NVLINKS = 18;
  private static final double NVLINK_BYTES_PER_SECOND = 20.5e9;

  /** Of a card's pinned rate. */
  private static final double FAR_SHARE = 0.8;

  private static final double STAGED_SHARE = 0.6;

  public final List<SimulatedCard> cards;

  /** Each is a sender's place and a receiver's. */
  public final Set<List<Integer>> stagedPairs = new HashSet<>();

  public SimulatedMachine(String host, int count, String model, int generation) {
    cards =
        IntStream.range(0, count)
            .mapToObj(
                place ->
                    new SimulatedCard(host, address(0x17 + 0x10 * place), model, generation, 16))
            .toList();
    for (int place = 0; place < count; place++) {
      SimulatedCard card = cards.get(place);
      card.facts
          .getCardBuilder()
          .setNumaNode(2 * place / count)
          .setSerial("SIM-" + host + "-" + place);
      card.facts.getLinkBuilder().setNvlinksActive(NVLINKS);
      cards.forEach(other -> card.facts.addHostCards(other.facts.getCard().getPci()));
      plug(place, place / 2);
    }
  }

  /** Puts a card behind the switch of that number. */
  public void plug(int place, int switchNumber) {
    Link.Builder link = cards.get(place).facts.getLinkBuilder();
    link.clearHops()
        .addHopsBuilder()
        .setUpstream(address(0x10 + 0x20 * switchNumber))
        .setDownstream(address(0x11 + 0x20 * switchNumber))
        .setGeneration(link.getCapableGeneration())
        .setWidth(link.getCapableWidth())
        .setCapableGeneration(link.getCapableGeneration())
        .setCapableWidth(link.getCapableWidth());
  }

  /** A run of each card, with the figures of the whole machine. */
  public List<Run> round(Instant time, ToDoubleFunction<Series> noise) {
    return IntStream.range(0, cards.size())
        .mapToObj(
            place -> {
              Run.Builder run = cards.get(place).run(time, noise).toBuilder();
              Run alone = run.build();
              long sharing =
                  cards.stream()
                      .filter(
                          other ->
                              other.facts.getLink().getHops(0).equals(alone.getLink().getHops(0)))
                      .count();
              for (Direction direction : Headline.DIRECTIONS) {
                double pinned = Headline.of(alone, direction).getBytesPerSecond();
                add(
                    run,
                    SeriesKeys.of(
                        METHOD_ALL_CARDS,
                        MEMORY_FLAG_ALLOC_HOST_PTR,
                        direction,
                        SimulatedCard.SIZE_BYTES),
                    Math.min(
                        pinned,
                        pinned
                            * Pcie.capableCeiling(alone.getLink())
                            / Pcie.ceiling(alone.getLink())
                            / (double) sharing));
                add(
                    run,
                    SeriesKeys.of(
                        METHOD_FAR_NODE,
                        MEMORY_FLAG_ALLOC_HOST_PTR,
                        direction,
                        SimulatedCard.SIZE_BYTES),
                    FAR_SHARE * pinned);
              }
              for (int to = 0; to < cards.size(); to++) {
                if (to != place) {
                  Run.Builder peer = cards.get(to).facts;
                  Series series =
                      SeriesKeys.peerCopy(peer.getCard().getPci(), SimulatedCard.SIZE_BYTES, false);
                  int links =
                      Math.min(
                          alone.getLink().getNvlinksActive(), peer.getLink().getNvlinksActive());
                  boolean staged = links == 0 || stagedPairs.contains(List.of(place, to));
                  add(
                          run,
                          series,
                          noise.applyAsDouble(series)
                              * (staged
                                  ? STAGED_SHARE * Pcie.ceiling(alone.getLink())
                                  : links * NVLINK_BYTES_PER_SECOND))
                      .setPeerPath(staged ? PEER_PATH_STAGED : PEER_PATH_DIRECT);
                }
              }
              return run.build();
            })
        .toList();
  }

  @CanIgnoreReturnValue
  private static Measurement.Builder add(Run.Builder run, Series series, double rate) {
    return run.addMeasurementsBuilder()
        .setSeries(series)
        .setOutcome(OUTCOME_MEASURED)
        .setVerified(true)
        .setBytesPerSecond(Math.rint(rate));
  }

  private static String address(int bus) {
    return String.format(Locale.ROOT, "0000:%02x:00.0", bus);
  }
}
