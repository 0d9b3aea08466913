package busgauge.collector.likeness;

import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_UNLIKE_HOSTS;
import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static java.util.Comparator.comparingDouble;

import busgauge.advice.Adviser;
import busgauge.advice.Remedies;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.series.Thresholds;
import busgauge.format.FindingText;
import busgauge.model.CardPair;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.state.CardState;
import busgauge.v1.Advice;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/**
 * Works out each card's advice from a snapshot of the fleet. Advice is never stored, and is
 * remembered only for as long as its snapshot is in use. Thread-safe.
 */
public final class FleetAdvice {
  private static final int HOSTS_ASKED = 32;
  private static final String COPY_SETTINGS =
      "Give it the settings of a like host, one at a time." + Remedies.CHECK;

  /**
   * Hosts that should be alike. Guests come in many sizes, so there the number of cards counts too.
   */
  private record Group(String board, String model, int guestCards) {
    static Group of(HostFigures host) {
      Run first = host.runs().get(0);
      return new Group(
          first.getMachine().getBoard(),
          Likeness.model(first),
          Pcie.upperEndUnknown(first.getLink()) ? host.cards().size() : 0);
    }
  }

  /** What the whole fleet shows, and the advice of the hosts that have been asked about so far. */
  private record Survey(
      ListMultimap<Group, HostFigures> groups,
      Map<String, Link> bestSlots,
      Map<String, ListMultimap<String, Advice>> byHost) {}

  private final Thresholds thresholds;
  private final LoadingCache<HostSnapshot, HostFigures> figures =
      CacheBuilder.newBuilder()
          .weakKeys()
          .build(CacheLoader.from(host -> new HostFigures(host, FleetAdvice::atItsBest)));
  private final LoadingCache<FleetSnapshot, Survey> surveys =
      CacheBuilder.newBuilder().weakKeys().maximumSize(2).build(CacheLoader.from(this::survey));

  public FleetAdvice(Thresholds thresholds) {
    this.thresholds = thresholds;
  }

  /** Without what an operator has accepted. */
  public List<Advice> of(FleetSnapshot fleet, CardState card) {
    Survey survey = surveys.getUnchecked(fleet);
    return survey
        .byHost()
        .computeIfAbsent(
            card.getHost(), name -> advise(survey, figures.getUnchecked(fleet.host(name))))
        .get(card.getPci())
        .stream()
        .filter(
            advice ->
                card.getAcceptedAdviceList().stream()
                    .noneMatch(accepted -> accepted.getKey().equals(advice.getKey())))
        .map(advice -> agreeingWithFindings(advice, card))
        .toList();
  }

  /**
   * Where a finding has found why the card is slow, advice on its speed guesses no other remedy.
   */
  private static Advice agreeingWithFindings(Advice advice, CardState card) {
    if (!advice.getRemedy().equals(Remedies.UNEXPLAINED)
        && !advice.getRemedy().equals(COPY_SETTINGS)) {
      return advice;
    }
    return card.getFindingsList().stream()
        .filter(
            finding -> SeriesKeys.isPinned(finding.getSeries()) && !finding.getCulprit().isEmpty())
        .findFirst()
        .map(finding -> advice.toBuilder().setRemedy(finding.getNextCheck()).build())
        .orElse(advice);
  }

  private Survey survey(FleetSnapshot fleet) {
    ImmutableListMultimap.Builder<Group, HostFigures> groups = ImmutableListMultimap.builder();
    Map<String, Link> bestSlots = new HashMap<>();
    for (HostSnapshot snapshot : fleet.hosts()) {
      HostFigures host = figures.getUnchecked(snapshot);
      if (!host.runs().isEmpty()) {
        groups.put(Group.of(host), host);
      }
      host.runs().stream()
          .filter(run -> Pcie.capableCeiling(run.getLink()) > 0)
          .forEach(
              run ->
                  bestSlots.merge(
                      Likeness.model(run),
                      run.getLink(),
                      BinaryOperator.maxBy(comparingDouble(Pcie::capableCeiling))));
    }
    return new Survey(groups.build(), bestSlots, new ConcurrentHashMap<>());
  }

  private ListMultimap<String, Advice> advise(Survey survey, HostFigures host) {
    ImmutableListMultimap.Builder<String, Advice> advice = ImmutableListMultimap.builder();
    List<HostDifferences.Difference> differences = differences(survey, host);
    boolean slow =
        differences.stream().anyMatch(each -> each.aspect() == HostDifferences.Aspect.SPEED);
    List<CardPair> pairs = CardPair.among(host.runs());
    for (Run run : host.runs()) {
      if (run.getCard().getType() != DEVICE_TYPE_CPU) {
        advice.putAll(
            run.getCard().getPci(), Adviser.about(withCardsOwnLink(run, survey), pairs, slow));
        differences.forEach(
            each ->
                advice.put(
                    run.getCard().getPci(),
                    Adviser.of(
                        ADVICE_TOPIC_UNLIKE_HOSTS,
                        each.about(),
                        each.text(),
                        remedy(each.aspect(), run),
                        0)));
      }
    }
    return advice.build();
  }

  private List<HostDifferences.Difference> differences(Survey survey, HostFigures host) {
    List<HostFigures> group =
        host.runs().isEmpty() ? List.of() : survey.groups().get(Group.of(host));
    if (group.size() <= thresholds.minPeers()) {
      return List.of();
    }
    // An even spread over the names, so that one odd rack cannot be the standard.
    int step = (group.size() + HOSTS_ASKED - 1) / HOSTS_ASKED;
    List<HostFigures> sample =
        IntStream.iterate(0, i -> i < group.size(), i -> i + step).mapToObj(group::get).toList();
    boolean loaded =
        host.runs().stream()
            .anyMatch(run -> !FindingText.disturbances(run.getConditions()).isEmpty());
    // In its first round, the cards of a new host may still be on their way.
    boolean allThere = host.cards().stream().anyMatch(card -> card.getRunUnixMillisCount() > 1);
    return new HostDifferences(
            new ReferenceHosts("a typical like host", sample, true, thresholds), host)
        .all().stream()
            .filter(
                each ->
                    each.aspect() == HostDifferences.Aspect.CARDS
                        ? allThere
                        : !loaded || each.aspect() == HostDifferences.Aspect.LINKS)
            .toList();
  }

  private static String remedy(HostDifferences.Aspect aspect, Run run) {
    return switch (aspect) {
      case CARDS ->
          "If it should have as many, run 'busgauge-agent doctor' there, and check the missing"
              + " card's power and seating.";
      case SPEED -> COPY_SETTINGS;
      case LAYOUT ->
          "Compare 'busgauge-agent topology' there with a like host's, and move its cards to the"
              + " same slots.";
      case LINKS -> Remedies.peerLink(run);
    };
  }

  /** Where a run does not say what its card can do, the best slot that has such a card shows it. */
  private static Run withCardsOwnLink(Run run, Survey survey) {
    Link best = survey.bestSlots().get(Likeness.model(run));
    return best == null || run.getLink().hasCardGeneration()
        ? run
        : run.toBuilder()
            .setLink(
                run.getLink().toBuilder()
                    .setCardGeneration(best.getCapableGeneration())
                    .setCardWidth(best.getCapableWidth()))
            .build();
  }

  /**
   * The card's latest run, but with the best pinned rates that it has held. So advice does not come
   * and go with noise or with jobs.
   */
  private static Run atItsBest(CardState card) {
    Run.Builder run = Cards.figures(card).toBuilder();
    CardHistory history = new CardHistory(card.getHistory());
    long sinceMillis = history.periods().latest().getFirstUnixMillis();
    boolean quiet = false;
    for (int i = 0; i < run.getMeasurementsCount(); i++) {
      Measurement row = run.getMeasurements(i);
      if (SeriesKeys.isPinned(row.getSeries()) && row.hasBytesPerSecond()) {
        Block level =
            history.series(SeriesId.of(row.getSeries())).levelFrom(sinceMillis, Long.MAX_VALUE);
        run.setMeasurements(
            i, row.toBuilder().setBytesPerSecond(Math.max(level.top(), row.getBytesPerSecond())));
        quiet |= level.quietRuns() > 0;
      }
    }
    return (quiet ? run.clearConditions() : run).build();
  }
}
