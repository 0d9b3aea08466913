package busgauge.model;

import static busgauge.v1.Direction.DIRECTION_BIDIRECTIONAL;
import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;

import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.common.collect.ImmutableSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One measured copy between two cards of a host, with the runs of both cards. */
public record CardPair(Run from, Run to, Measurement figure) {
  /**
   * A healthy desktop copies directly at 38% of its rate to the host, so a quarter means that
   * something is broken.
   */
  public static final double LEAST_SHARE_OF_HOST_RATE = 0.25;

  /**
   * What two pairs must share before their rates can be compared.
   *
   * @param links the NVLinks that join the pair, or -1 where the run does not say
   * @param slotCeiling the best link of the slower slot, or zero for a pair that has links of its
   *     own
   */
  public record Kind(
      Set<String> models,
      Direction direction,
      long sizeBytes,
      boolean crossesNodes,
      int links,
      long slotCeiling) {}

  /** All pairs that have a rate. Each run must include the figures of the whole machine. */
  public static List<CardPair> among(Collection<Run> runs) {
    Map<String, Run> byAddress = new HashMap<>();
    runs.forEach(run -> byAddress.put(run.getCard().getPci(), run));
    List<CardPair> pairs = new ArrayList<>();
    for (Run from : runs) {
      for (Measurement row : from.getMeasurementsList()) {
        Run to = byAddress.get(row.getSeries().getPeerPci());
        if (to != null && row.hasBytesPerSecond()) {
          pairs.add(new CardPair(from, to, row));
        }
      }
    }
    return pairs;
  }

  public Kind kind() {
    return new Kind(
        ImmutableSet.of(Likeness.model(from), Likeness.model(to)),
        figure.getSeries().getDirection(),
        figure.getSeries().getSizeBytes(),
        crossesNodes(),
        figure.hasPeerLinks() ? figure.getPeerLinks() : -1,
        // Rounded, so that Gen3 x16 and Gen4 x8 are one kind of slot.
        overPcie()
            ? Math.round(
                Math.min(Pcie.capableCeiling(from.getLink()), Pcie.capableCeiling(to.getLink()))
                    / 1e9)
            : 0);
  }

  /** The two cards' addresses, in no order. */
  public Set<String> ends() {
    return ImmutableSet.of(from.getCard().getPci(), to.getCard().getPci());
  }

  public double rate() {
    return figure.getBytesPerSecond();
  }

  public boolean direct() {
    return figure.getPeerPath() == PEER_PATH_DIRECT;
  }

  public boolean bothWays() {
    return figure.getSeries().getDirection() == DIRECTION_BIDIRECTIONAL;
  }

  public boolean crossesNodes() {
    return Fact.NUMA_NODE.changed(from, to);
  }

  /** False where NVLinks or xGMI links join the two cards, or may do so. */
  public boolean overPcie() {
    return figure.hasPeerLinks()
        ? figure.getPeerLinks() == 0
        : Math.min(from.getLink().getNvlinksActive(), to.getLink().getNvlinksActive()) == 0;
  }

  /** The slower of the sender's downloads and the receiver's uploads; zero where one is unknown. */
  public double hostRate() {
    return Math.min(
        Headline.of(from, Direction.DIRECTION_DEVICE_TO_HOST).getBytesPerSecond(),
        Headline.of(to, Direction.DIRECTION_HOST_TO_DEVICE).getBytesPerSecond());
  }

  /**
   * Whether a direct copy is so much slower than a transfer to the host that no design explains it.
   */
  public boolean broken() {
    return direct() && rate() < LEAST_SHARE_OF_HOST_RATE * hostRate();
  }

  /** Such as {@code from 0000:17:00.0 to 0000:27:00.0}. */
  public String name() {
    return (bothWays() ? "both ways between " : "from ")
        + from.getCard().getPci()
        + (bothWays() ? " and " : " to ")
        + to.getCard().getPci();
  }
}
