package busgauge.collector.fleet;

import static java.util.Objects.requireNonNull;

import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.SeriesLevel;
import busgauge.v1.Series;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The baselines of like cards, as histograms, so that a comparison costs the same in any fleet. It
 * depends only on the cards' states and not on their order, so a restart rebuilds it exactly.
 */
public final class PeerIndex {
  /** A bucket is 0.2% wide. */
  private static final double BUCKET = 0.002;

  /** The healthy level is that of the fastest eighth, so all the rest may be slow. */
  private static final int TOP_SHARE = 8;

  /**
   * The levels of a group of like cards.
   *
   * @param typical the median baseline
   * @param healthy a level that healthy cards reach now and also reached when new; a faster driver
   *     on some hosts therefore makes no outliers of the rest
   */
  public record Peers(int cards, double typical, double healthy) {}

  private record Group(Likeness likeness, Series series) {}

  private record Entry(Group group, int bucket, int firstBucket) {}

  private record Histograms(TreeMultiset<Integer> now, TreeMultiset<Integer> first) {}

  private final Map<Group, Histograms> groups = new HashMap<>();

  void replace(CardState before, CardState after) {
    List<Entry> old = entries(before);
    List<Entry> fresh = entries(after);
    if (old.equals(fresh)) {
      return;
    }
    for (Entry entry : old) {
      Histograms group = requireNonNull(groups.get(entry.group()));
      group.now().remove(entry.bucket());
      group.first().remove(entry.firstBucket());
      if (group.now().isEmpty()) {
        groups.remove(entry.group());
      }
    }
    for (Entry entry : fresh) {
      Histograms group =
          groups.computeIfAbsent(
              entry.group(),
              unused -> new Histograms(TreeMultiset.create(), TreeMultiset.create()));
      group.now().add(entry.bucket());
      group.first().add(entry.firstBucket());
    }
  }

  /** The card itself is among them. Empty for fewer than three. */
  Optional<Peers> of(CardStateOrBuilder card, Series series) {
    Histograms group = groups.get(new Group(Cards.likeness(card), series));
    int cards = group == null ? 0 : group.now().size();
    if (group == null || cards < 3) {
      return Optional.empty();
    }
    // Never the very best, which may be a wrong figure.
    int rank = Math.max(1, cards / TOP_SHARE);
    return Optional.of(
        new Peers(
            cards,
            fromTop(group.now(), (cards - 1) / 2),
            Math.min(fromTop(group.now(), rank), fromTop(group.first(), rank))));
  }

  private static double fromTop(TreeMultiset<Integer> histogram, int rank) {
    int passed = 0;
    int bucket = 0;
    for (Multiset.Entry<Integer> entry : histogram.descendingMultiset().entrySet()) {
      bucket = requireNonNull(entry.getElement());
      passed += entry.getCount();
      if (passed > rank) {
        break;
      }
    }
    return Math.exp(bucket * BUCKET);
  }

  private static List<Entry> entries(CardState card) {
    List<Entry> entries = new ArrayList<>();
    Likeness likeness = Cards.likeness(card);
    for (SeriesLevel series : card.getLevelsList()) {
      if (series.getForPeers() > 0 && !card.getVacated()) {
        entries.add(
            new Entry(
                new Group(likeness, series.getSeries()),
                bucket(series.getForPeers()),
                bucket(series.getFirstBaseline())));
      }
    }
    return entries;
  }

  private static int bucket(double bytesPerSecond) {
    return (int) Math.round(Math.log(bytesPerSecond) / BUCKET);
  }
}
