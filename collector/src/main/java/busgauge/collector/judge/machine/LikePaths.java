package busgauge.collector.judge.machine;

import static busgauge.state.Yardstick.YARDSTICK_HOST_RATE;
import static busgauge.state.Yardstick.YARDSTICK_LIKE_HOSTS;
import static busgauge.state.Yardstick.YARDSTICK_SIBLINGS;
import static busgauge.state.Yardstick.YARDSTICK_UNSPECIFIED;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.naturalOrder;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.model.CardPair;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Quantiles;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.state.Yardstick;
import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What others reach in a series that involves several cards: pairs of the same kind, sibling cards
 * or like hosts.
 */
public final class LikePaths {
  /**
   * Pairs with one NVLink and with two are both by design. Where a run does not say which a pair
   * is, it takes four others, each way.
   */
  private static final int FEWEST_UNKNOWN_SIBLINGS = 8;

  private static final int FEWEST_KNOWN_SIBLINGS = 2;

  /** {@code level} is zero where the others set none. */
  public record Reached(double level, int others, Yardstick yardstick) {
    static final Reached NOTHING = new Reached(0, 0, YARDSTICK_UNSPECIFIED);
  }

  private static final int HOSTS_ASKED = 16;

  private final CardDraft draft;
  private final Supplier<List<CardPair>> pairs = Suppliers.memoize(this::pairsOfHost);
  private final Supplier<List<String>> likeHosts = Suppliers.memoize(this::findLikeHosts);

  /** It serves all series of one review. */
  public LikePaths(CardDraft draft) {
    this.draft = draft;
  }

  private List<CardPair> pairsOfHost() {
    return CardPair.among(
        Stream.concat(
                Cards.present(draft.fleet.cardsOf(draft.card.getHost())).stream()
                    .filter(other -> !other.getPci().equals(draft.card.getPci()))
                    .map(Cards::figures),
                Stream.of(draft.card.getMeasured()))
            .toList());
  }

  /** Other hosts with this board and as many such cards. */
  private List<String> findLikeHosts() {
    int cards = Cards.present(draft.fleet.cardsOf(draft.card.getHost())).size();
    return draft
        .fleet
        .hostsLike(
            Cards.likeness(draft.card),
            other ->
                !other.getHost().equals(draft.card.getHost())
                    && !Fact.BOARD.changed(other.getMeasured(), draft.card.getMeasured()))
        .map(CardState::getHost)
        .limit(4 * HOSTS_ASKED)
        .filter(host -> Cards.present(draft.fleet.cardsOf(host)).size() == cards)
        .limit(HOSTS_ASKED)
        .toList();
  }

  public Reached reach(SeriesCase series) {
    if (series.isPair()) {
      return ofPair(series);
    }
    if (series.id.isRate()) {
      return byLikeHosts(series.id.series());
    }
    Reached siblings = bySiblingCards();
    Reached hosts = linksOnLikeHosts();
    return hosts.level() > siblings.level() ? hosts : siblings;
  }

  /** The share of what the others reach that a series may lack. */
  static double tolerance(SeriesCase series, Yardstick yardstick) {
    // Any NVLink that is missing counts.
    return !series.id.isRate()
        ? Double.MIN_NORMAL
        : yardstick == YARDSTICK_HOST_RATE
            ? 1 - CardPair.LEAST_SHARE_OF_HOST_RATE
            : series.allowance();
  }

  /** Of the three yardsticks, the one that asks most of the pair. */
  private Reached ofPair(SeriesCase series) {
    return pairs.get().stream()
        .filter(
            pair ->
                pair.from().getCard().getPci().equals(draft.card.getPci())
                    && pair.figure().getSeries().equals(series.id.series()))
        .findFirst()
        .flatMap(
            pair ->
                Stream.of(
                        bySiblingPairs(pair, pairs.get()),
                        onLikeHosts(pair),
                        pair.direct()
                            ? new Reached(pair.hostRate(), 2, YARDSTICK_HOST_RATE)
                            : Reached.NOTHING)
                    .max(
                        comparingDouble(
                            reached ->
                                reached.level() * (1 - tolerance(series, reached.yardstick())))))
        .orElse(Reached.NOTHING);
  }

  /** What two thirds of the host's other pairs of this kind reach directly. */
  private static Reached bySiblingPairs(CardPair pair, List<CardPair> all) {
    CardPair.Kind kind = pair.kind();
    List<CardPair> siblings =
        all.stream()
            .filter(
                other ->
                    other.bothWays() == pair.bothWays()
                        && !other.ends().equals(pair.ends())
                        && other.kind().equals(kind))
            .toList();
    List<Double> direct =
        siblings.stream().filter(CardPair::direct).map(CardPair::rate).sorted().toList();
    int rank = direct.size() - (2 * siblings.size() + 2) / 3;
    // Pairs over PCIe differ by the switches between them, so only NVLinks make a few siblings
    // enough.
    int fewest =
        (kind.links() > 0 ? FEWEST_KNOWN_SIBLINGS : FEWEST_UNKNOWN_SIBLINGS)
            / (pair.bothWays() ? 2 : 1);
    return siblings.size() < fewest || rank < 0
        ? Reached.NOTHING
        : new Reached(direct.get(rank), siblings.size(), YARDSTICK_SIBLINGS);
  }

  /**
   * What the same two slots reach on like hosts. A guest's addresses are made up, so there the
   * pair's NVLinks must be known.
   */
  private Reached onLikeHosts(CardPair pair) {
    if (Pcie.upperEndUnknown(pair.from().getLink()) && pair.figure().getPeerLinks() == 0) {
      return Reached.NOTHING;
    }
    List<Double> rates = new ArrayList<>();
    CardPair.Kind kind = pair.kind();
    for (String host : likeHosts.get()) {
      CardState from = draft.fleet.get(SubjectKey.card(host, draft.card.getPci())).getCard();
      Run to =
          draft
              .fleet
              .get(SubjectKey.card(host, pair.to().getCard().getPci()))
              .getCard()
              .getMeasured();
      for (Measurement row : from.getMachine().getFiguresList()) {
        if (row.hasBytesPerSecond()
            && row.getPeerPath() == pair.figure().getPeerPath()
            && row.getSeries().equals(pair.figure().getSeries())
            && new CardPair(from.getMeasured(), to, row).kind().equals(kind)
            && !Fact.NVLINKS_ACTIVE.changed(from.getMeasured(), pair.from())
            && !Fact.NVLINKS_ACTIVE.changed(to, pair.to())) {
          rates.add(row.getBytesPerSecond());
        }
      }
    }
    return typical(rates);
  }

  /**
   * The card's own rate, times the share of theirs that the worst card of a typical like host
   * keeps.
   */
  private Reached byLikeHosts(Series together) {
    double alone =
        Headline.of(draft.card.getMeasured(), together.getDirection()).getBytesPerSecond();
    return typical(
        likeHosts.get().stream()
            .flatMap(
                host ->
                    Cards.present(draft.fleet.cardsOf(host)).stream()
                        .map(card -> alone * keptShare(card, together.getDirection()))
                        .filter(rate -> rate > 0)
                        .min(naturalOrder())
                        .stream())
            .toList());
  }

  /** Of two hosts that disagree, neither is typical, so the lower counts. */
  private Reached typical(List<Double> values) {
    return values.size() < draft.thresholds.minPeers()
        ? Reached.NOTHING
        : new Reached(
            ImmutableList.sortedCopyOf(values).get((values.size() - 1) / 2),
            values.size(),
            YARDSTICK_LIKE_HOSTS);
  }

  private static double keptShare(CardState card, Direction direction) {
    double alone = Headline.of(card.getMeasured(), direction).getBytesPerSecond();
    return alone == 0
        ? 0
        : Math.min(
            1,
            WholeMachine.together(card.getMachine().getFiguresList(), direction).getBytesPerSecond()
                / alone);
  }

  /** The NVLinks that the host's other cards of this model have up. */
  private Reached bySiblingCards() {
    Run run = Cards.observed(draft.card);
    List<Integer> siblings =
        Cards.present(draft.fleet.cardsOf(run.getHost())).stream()
            .filter(
                other ->
                    !other.getPci().equals(draft.card.getPci())
                        && !Fact.CARD.changed(Cards.observed(other), run))
            .map(other -> Cards.observed(other).getLink().getNvlinksActive())
            .toList();
    // A card with no link up may simply have no bridge, unless all of several others have theirs.
    boolean none = run.getLink().getNvlinksActive() == 0;
    return siblings.size() < (none ? 3 : 1)
        ? Reached.NOTHING
        : new Reached(
            none ? Collections.min(siblings) : Math.floor(Quantiles.median(siblings)),
            siblings.size(),
            YARDSTICK_SIBLINGS);
  }

  /**
   * A bad bridge takes links from both cards of a pair, so only like hosts can show it. A count
   * that more cards share is a design.
   */
  private Reached linksOnLikeHosts() {
    long linked =
        Cards.present(draft.fleet.cardsOf(draft.card.getHost())).stream()
            .filter(card -> Cards.observed(card).getLink().getNvlinksActive() > 0)
            .count();
    return linked != 2 || Cards.observed(draft.card).getLink().getNvlinksActive() == 0
        ? Reached.NOTHING
        : typical(
            likeHosts.get().stream()
                .map(
                    host ->
                        Cards.present(draft.fleet.cardsOf(host)).stream()
                            .mapToDouble(card -> Cards.observed(card).getLink().getNvlinksActive())
                            .max()
                            .orElse(0))
                .filter(links -> links > 0)
                .toList());
  }
}
