package busgauge.collector.judge.stories;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;
import static java.util.stream.Collectors.joining;

import busgauge.format.FindingText;
import busgauge.v1.EventType;
import busgauge.v1.FindingEvent;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Holds the judge's events against what each story of some simulated fleets wants. */
final class StoryScore {
  enum Count {
    FAULTS,
    /** In time. */
    FOUND,
    /** Of those found, the ones whose last cause is right. */
    CAUSE,
    /** Of those found, the ones that opened once and closed only on repair. */
    STEADY,
    /** Findings with no fault behind them. */
    FALSE
  }

  private static final int RUNS_TO_CLOSE = 48;

  /** The events of each subject that lost a point. */
  final List<String> mistakes = new ArrayList<>();

  private final Map<String, Multiset<Count>> byStory = new LinkedHashMap<>();
  private double healthyCardDays;

  void add(StoryFleet fleet, List<FindingEvent> events) {
    Map<String, StoryHost> hosts = Maps.uniqueIndex(fleet.hosts, host -> host.name);
    for (StoryHost host : fleet.hosts) {
      tally(host.story);
      StoryFleet.Want want = fleet.wants.get(host.name);
      healthyCardDays += host.cards * (want == null ? host.days : want.onset());
    }
    ListMultimap<String, FindingEvent> seen =
        Multimaps.index(
            events,
            event ->
                event.getFinding().getHost().isEmpty()
                    ? event.getFinding().getCulprit()
                    : event.getFinding().getHost());
    for (String subject : Sets.union(seen.keySet(), fleet.wants.keySet())) {
      StoryHost host = hosts.get(subject);
      StoryFleet.Want none =
          new StoryFleet.Want(
              host == null ? "fleet-wide" : host.story,
              StoryHost.NEVER,
              StoryHost.NEVER,
              Set.of(),
              StoryHost.NEVER);
      StoryFleet.Want want = fleet.wants.getOrDefault(subject, none);
      Multiset<Count> counts = score(want, host, seen.get(subject));
      tally(want.story()).addAll(counts);
      if (counts.contains(Count.FALSE) || (counts.contains(Count.FAULTS) && counts.size() < 4)) {
        mistakes.add(
            subject
                + " "
                + want
                + " "
                + counts
                + seen.get(subject).stream()
                    .map(
                        event ->
                            String.format("%n  day %.2f %s", day(event), FindingText.line(event)))
                    .collect(joining()));
      }
    }
  }

  /** {@code host} is null for a fleet-wide finding. */
  private static Multiset<Count> score(
      StoryFleet.Want want, StoryHost host, List<FindingEvent> events) {
    Multiset<Count> counts = EnumMultiset.create(Count.class);
    for (double day : days(events, EVENT_TYPE_OPENED, host == null ? 0 : host.forgivenDays)) {
      counts.add(Count.FALSE, day < want.onset() || day > want.repaired() ? 1 : 0);
    }
    List<Double> opened = days(events, EVENT_TYPE_OPENED, want.onset());
    List<Double> closed = days(events, EVENT_TYPE_CLOSED, want.onset());
    boolean rightCause =
        Streams.findLast(events.stream().filter(event -> event.getType() != EVENT_TYPE_CLOSED))
            .filter(last -> want.causes().contains(last.getFinding().getCause()))
            .isPresent();
    if (want.due() == StoryHost.NEVER) {
      counts.add(Count.FALSE, !opened.isEmpty() && !rightCause ? 1 : 0);
      return counts;
    }
    counts.add(Count.FAULTS);
    if (!opened.isEmpty() && opened.get(0) <= want.due()) {
      List<Double> ends = closed.stream().filter(day -> day >= opened.get(0)).toList();
      boolean endsRight =
          want.repaired() == StoryHost.NEVER
              ? ends.isEmpty()
              : ends.size() == 1
                  && ends.get(0) >= want.repaired()
                  && ends.get(0) <= want.repaired() + RUNS_TO_CLOSE * host.daysApart();
      counts.add(Count.FOUND);
      counts.add(Count.CAUSE, rightCause ? 1 : 0);
      counts.add(Count.STEADY, opened.size() == 1 && endsRight ? 1 : 0);
    }
    return counts;
  }

  private static List<Double> days(List<FindingEvent> events, EventType type, double from) {
    return events.stream()
        .filter(event -> event.getType() == type)
        .map(StoryScore::day)
        .filter(day -> day >= from)
        .toList();
  }

  private static double day(FindingEvent event) {
    return StoryHost.day(event.getTimeUnixMillis());
  }

  @CanIgnoreReturnValue
  private Multiset<Count> tally(String story) {
    return byStory.computeIfAbsent(story, unused -> EnumMultiset.create(Count.class));
  }

  int total(Count count) {
    return byStory.values().stream().mapToInt(counts -> counts.count(count)).sum();
  }

  @Override
  public String toString() {
    StringBuilder table =
        new StringBuilder(row("story", count -> count.name().toLowerCase(Locale.ROOT)));
    byStory.forEach((story, counts) -> table.append(row(story, counts::count)));
    return table
        + row("all", this::total)
        + String.format("in %,.0f healthy card-days", healthyCardDays);
  }

  private static String row(String title, Function<Count, Object> cell) {
    return String.format("%-34s", title)
        + Arrays.stream(Count.values())
            .map(count -> String.format("%7s", cell.apply(count)))
            .collect(joining())
        + "\n";
  }
}
