package busgauge.kernels.bench;

import busgauge.v1.PeerPath;
import busgauge.v1.Timing;
import java.nio.ByteBuffer;

/** A source and a destination buffer on each of several cards, which are numbered from 0. */
public interface CardPairs {
  /** Replaces the content of a card's source buffer. */
  void fill(int card, ByteBuffer data);

  /** Readies the pair, and says which way its copies will take. */
  PeerPath connect(int from, int to);

  /** Copies one card's source into another's destination, and returns the seconds that it took. */
  double copy(int from, int to);

  /**
   * Copies each card's source into the other's destination at once, and returns the seconds that
   * one such exchange took by the wall clock.
   */
  double exchange(int one, int other);

  /** Reads a card's destination buffer. */
  void read(int card, ByteBuffer into);

  Timing timing();
}
