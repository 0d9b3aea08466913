package busgauge.collector.judge.machine;

import static busgauge.state.Signal.SIGNAL_LINK_CEILING;
import static busgauge.v1.Cause.CAUSE_EXPECTATION;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.HostPattern;
import busgauge.collector.fleet.RequirementChecks;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Topic;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.CardCase;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.collector.judge.series.Shortfall;
import busgauge.collector.judge.series.Thresholds;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.state.Period;
import busgauge.state.Standard;
import busgauge.v1.FindingEvent;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Requirements;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Opens one finding for a host that misses what operators declared with {@code expect}. Where
 * several standards state the same point for a host, the latest counts.
 */
public record MissedStandards(Fleet fleet, Thresholds thresholds, long nowMillis) {
  private static final int MISSES_NAMED = 3;

  /**
   * A miss of the whole host has no address. One that is not {@code confirmed} keeps the card
   * pending.
   */
  private record Miss(Fall fall, String clause, boolean confirmed) {}

  /** After a standard was declared or lifted. */
  public List<FindingEvent> reviewAll(String closingReason) {
    return fleet.keys().stream()
        .filter(key -> key.kind() == SubjectKey.Kind.CARD)
        .map(SubjectKey::name)
        .distinct()
        .sorted()
        .toList()
        .stream()
        .flatMap(host -> review(host, closingReason).stream())
        .toList();
  }

  public List<FindingEvent> afterRun(CardState card) {
    return fleet.get(SubjectKey.STANDARDS).getStandardsCount() == 0
            && held(card).isEmpty()
            && card.getStandardDoubt().isEmpty()
        ? List.of()
        : review(card.getHost(), "the host meets its standard again");
  }

  private List<FindingEvent> review(String host, String closingReason) {
    List<CardState> slots =
        fleet.cardsOf(host).stream().filter(card -> !card.getVacated()).toList();
    List<Fall> known =
        slots.stream()
            .flatMap(card -> held(card).stream())
            .flatMap(fault -> fault.getFallsList().stream())
            .toList();
    RequirementChecks checks = new RequirementChecks(required(host, Cards.labels(slots)));
    List<Miss> seen = checks.words().isEmpty() ? List.of() : misses(checks, slots, known);
    List<Miss> misses = seen.stream().filter(Miss::confirmed).toList();
    List<FindingEvent> events = new ArrayList<>();
    // The finding stays under the card that has it, so that it keeps its id.
    Optional<CardState> holder =
        misses.isEmpty()
            ? Optional.empty()
            : slots.stream()
                .max(
                    comparing((CardState card) -> held(card).isPresent())
                        .thenComparing(
                            card -> card.getPci().equals(misses.get(0).fall().getPci())));
    for (CardState card : slots) {
      boolean holds = holder.filter(card::equals).isPresent();
      String doubt = doubt(card, seen);
      if (holds || held(card).isPresent() || !doubt.equals(card.getStandardDoubt())) {
        CardDraft draft = new CardDraft(fleet, thresholds, card, nowMillis);
        draft.card.setStandardDoubt(doubt);
        if (holds) {
          raise(draft, checks, misses);
        } else {
          draft.close(finding -> Topic.of(finding) == Topic.STANDARD, closingReason);
        }
        events.addAll(draft.save());
      }
    }
    return events;
  }

  private static String doubt(CardState card, List<Miss> seen) {
    return seen.stream()
        .filter(
            miss ->
                !miss.confirmed()
                    && (miss.fall().getPci().isEmpty()
                        || miss.fall().getPci().equals(card.getPci())))
        .findFirst()
        .map(
            miss ->
                "its host seems to miss its standard, which is not confirmed yet: " + miss.clause())
        .orElse("");
  }

  private Requirements required(String host, Map<String, String> labels) {
    Requirements.Builder required = Requirements.newBuilder();
    for (Standard standard : fleet.get(SubjectKey.STANDARDS).getStandardsList()) {
      if (standard.getHostPatternsList().stream()
          .anyMatch(word -> new HostPattern(word).fits(host, labels))) {
        required.mergeFrom(standard.getRequired());
      }
    }
    return required.build();
  }

  private List<Miss> misses(RequirementChecks checks, List<CardState> slots, List<Fall> known) {
    List<CardState> cards = Cards.listed(slots);
    List<Miss> misses = new ArrayList<>();
    // A card counts until it has been missing for long enough to have vanished.
    int count =
        (int)
            Cards.present(slots).stream()
                .filter(card -> !Cards.hasFinding(card, FINDING_KIND_VANISHED))
                .count();
    // The cards of a new host arrive one by one, so the first round cannot tell their number.
    boolean counted =
        slots.stream()
            .anyMatch(
                card -> card.getRunUnixMillisCount() >= Math.max(2, thresholds.confirmRuns()));
    checks
        .cards(count)
        .ifPresent(
            clause ->
                misses.add(
                    new Miss(
                        Fall.newBuilder()
                            .setBefore(checks.required().getCards())
                            .setAfter(count)
                            .setOnsetUnixMillis(nowMillis)
                            .build(),
                        "it " + clause,
                        counted)));
    for (CardState card : cards) {
      CardCase evidence = new CardCase(new CardHistory(card.getHistory()), thresholds);
      List<Fall> own = known.stream().filter(fall -> fall.getPci().equals(card.getPci())).toList();
      // A slow link explains a slow figure.
      Stream.concat(
              link(checks, card, evidence, own).stream(),
              Headline.DIRECTIONS.stream()
                  .flatMap(
                      direction ->
                          rate(
                              checks,
                              card,
                              evidence,
                              Headline.of(card.getMeasured(), direction),
                              own)
                              .stream()))
          .min(comparing(miss -> !miss.confirmed()))
          .ifPresent(
              miss ->
                  misses.add(
                      new Miss(
                          miss.fall().toBuilder().setPci(card.getPci()).build(),
                          card.getPci() + " " + miss.clause(),
                          miss.confirmed())));
    }
    return misses;
  }

  private Optional<Miss> link(
      RequirementChecks checks, CardState card, CardCase evidence, List<Fall> known) {
    Period period = evidence.periods.latest();
    Link link = period.getFacts().getLink();
    Optional<Fall> open =
        known.stream().filter(fall -> fall.getSignal() == SIGNAL_LINK_CEILING).findFirst();
    boolean confirmed = period.getRuns() >= thresholds.confirmRuns() || open.isPresent();
    // Where transfers beat the link, they take another path, and the link says nothing.
    if (!link.hasGeneration()
        && (!card.hasMeasured() || card.getMeasured().getLink().hasGeneration())) {
      return Optional.empty();
    }
    return checks
        .link(link)
        .map(
            clause ->
                new Miss(
                    SeriesId.of(SIGNAL_LINK_CEILING)
                        .fall()
                        .setOnsetUnixMillis(
                            open.map(Fall::getOnsetUnixMillis).orElse(period.getFirstUnixMillis()))
                        .setBefore(checks.linkCeiling())
                        .setAfter(link.hasGeneration() ? Pcie.ceiling(link) : 0)
                        .build(),
                    clause,
                    confirmed));
  }

  /**
   * Healthy cards visit lower plateaus, so a card misses a rate only if its baseline does, or if it
   * has fallen.
   */
  private Optional<Miss> rate(
      RequirementChecks checks,
      CardState card,
      CardCase evidence,
      Measurement pinned,
      List<Fall> known) {
    if (!pinned.hasSeries()) {
      return Optional.empty();
    }
    SeriesCase series = evidence.of(SeriesId.of(pinned.getSeries()));
    if (series.history.recent().isEmpty()) {
      return Optional.empty();
    }
    double least = checks.required().getMinBytesPerSecond();
    Shortfall shortfall = Shortfall.of(series, least, 1);
    Optional<Fall> fallen =
        card.getFaultsList().stream()
            .filter(fault -> OpenFindings.own(FINDING_KIND_DROP).test(fault.getFinding()))
            .flatMap(fault -> fault.getFallsList().stream())
            .filter(fall -> fall.getSeries().equals(pinned.getSeries()))
            .min(comparingDouble(Fall::getAfter));
    double level = fallen.map(Fall::getAfter).orElse(shortfall.level());
    boolean proven =
        shortfall.proven(thresholds.confirmRuns()) || known.stream().anyMatch(Fall::hasSeries);
    return checks
        .rate(pinned.getSeries(), level)
        .map(
            clause ->
                new Miss(
                    series
                        .id
                        .fall()
                        .setOnsetUnixMillis(
                            fallen
                                .map(Fall::getOnsetUnixMillis)
                                .orElse(series.history.firstMillis()))
                        .setBefore(least)
                        .setAfter(level)
                        .build(),
                    clause,
                    proven));
  }

  private static void raise(CardDraft holder, RequirementChecks checks, List<Miss> misses) {
    List<Fall> falls = misses.stream().map(Miss::fall).toList();
    String evidence =
        "The host is expected to have "
            + checks.words()
            + ", but "
            + misses.stream().limit(MISSES_NAMED).map(Miss::clause).collect(joining("; "))
            + (misses.size() > MISSES_NAMED
                ? "; and " + (misses.size() - MISSES_NAMED) + " more of its cards miss it too."
                : ".");
    holder.raise(
        OpenFindings.draft(
            FINDING_KIND_OUTLIER,
            CAUSE_EXPECTATION,
            falls.stream().mapToLong(Fall::getOnsetUnixMillis).min().orElseThrow(),
            evidence),
        falls);
  }

  private static Optional<Fault> held(CardState card) {
    return card.getFaultsList().stream()
        .filter(fault -> Topic.of(fault.getFinding()) == Topic.STANDARD)
        .findFirst();
  }
}
