package busgauge.collector.judge;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.format.FindingText;
import busgauge.v1.Cause;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Holds a judge's events against the faults that were planted. */
final class Scorecard {
  /** {@code repairedMillis} is zero for a fault that lasts. */
  record Fault(
      String host,
      String pci,
      String story,
      Cause cause,
      long onsetMillis,
      long dueMillis,
      long repairedMillis) {}

  private static final long CLOSES_WITHIN_MILLIS = Duration.ofMinutes(5 * 15).toMillis();

  final List<String> missed = new ArrayList<>();
  final List<String> wrongCause = new ArrayList<>();
  final List<String> falseAlarms = new ArrayList<>();
  final List<String> wrongClosings = new ArrayList<>();
  int faults;

  Scorecard add(List<Fault> planted, List<FindingEvent> events) {
    faults += planted.size();
    Map<String, List<FindingEvent>> byCard =
        events.stream()
            .filter(event -> !event.getFinding().getHost().isEmpty())
            .collect(groupingBy(event -> FindingText.subject(event.getFinding())));
    for (Fault fault : planted) {
      judge(
          fault,
          Objects.requireNonNullElse(byCard.remove(fault.host() + " " + fault.pci()), List.of()));
    }
    byCard.values().forEach(own -> falseAlarms.add(FindingText.line(own.get(0))));
    return this;
  }

  private void judge(Fault fault, List<FindingEvent> own) {
    List<FindingEvent> byDue =
        own.stream().filter(event -> event.getTimeUnixMillis() <= fault.dueMillis()).toList();
    if (byDue.isEmpty()) {
      missed.add(fault.toString());
    } else if (byDue.get(0).getTimeUnixMillis() < fault.onsetMillis()) {
      falseAlarms.add(FindingText.line(own.get(0)));
    } else if (Iterables.getLast(byDue).getFinding().getCause() != fault.cause()) {
      wrongCause.add(fault.story() + ": " + FindingText.line(Iterables.getLast(byDue)));
    }
    List<Long> closings =
        own.stream()
            .filter(event -> event.getType() == EVENT_TYPE_CLOSED)
            .map(FindingEvent::getTimeUnixMillis)
            .toList();
    long openings = own.stream().filter(event -> event.getType() == EVENT_TYPE_OPENED).count();
    boolean right =
        fault.repairedMillis() == 0
            ? closings.isEmpty()
            : closings.size() == openings
                && closings.stream()
                    .allMatch(
                        time ->
                            time >= fault.repairedMillis()
                                && time < fault.repairedMillis() + CLOSES_WITHIN_MILLIS);
    if (!right) {
      wrongClosings.add(
          fault
              + " "
              + own.stream()
                  .map(event -> event.getTimeUnixMillis() + " " + FindingText.line(event))
                  .toList());
    }
  }

  void assertMeetsTheMark() {
    assertThat(faults).isPositive();
    // In doubled noise a few baselines settle on a low plateau; docs/detection.md has the count.
    assertThat(missed).as("missed").hasSizeLessThanOrEqualTo(faults / 300);
    assertThat(falseAlarms).as("false alarms").isEmpty();
    assertThat(wrongClosings).as("wrong closings").isEmpty();
    assertThat(wrongCause).as("wrong causes").hasSizeLessThanOrEqualTo(faults / 20);
  }

  @Override
  public String toString() {
    return faults
        + " faults, "
        + missed.size()
        + " late or missed, "
        + wrongCause.size()
        + " wrong causes, "
        + falseAlarms.size()
        + " false alarms, "
        + wrongClosings.size()
        + " wrong closings";
  }
}
