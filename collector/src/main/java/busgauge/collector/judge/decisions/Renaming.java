package busgauge.collector.judge.decisions;

import static java.util.Comparator.comparingLong;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.FleetWide;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.Subject;
import busgauge.v1.Action;
import busgauge.v1.FindingEvent;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.protobuf.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Gives a host another name, in the state and in logged decisions. */
public record Renaming(String from, String to) {
  private static final ImmutableSet<String> HOST_FIELDS =
      ImmutableSet.of(
          "host", "pooled_hosts", "former_hosts", "retired_agents", "resumed", "host_patterns");

  /** Whatever stood under the new name is dropped. Returns the closings of its findings. */
  public List<FindingEvent> apply(Fleet fleet, Thresholds thresholds, long nowMillis) {
    List<FindingEvent> events = new ArrayList<>();
    fleet
        .cardsOf(to)
        .forEach(
            card ->
                events.addAll(
                    new CardDraft(fleet, thresholds, card, nowMillis)
                        .remove("its history was joined to that of " + from, Subjects.NONE)));
    Subject present = fleet.get(SubjectKey.host(to));
    OpenFindings silence =
        new OpenFindings(Subjects.findings(fleet.get(SubjectKey.host(from))), nowMillis);
    for (SubjectKey key :
        fleet.keys().stream()
            .filter(key -> key.kind() == SubjectKey.Kind.FLEET || key.name().equals(from))
            .sorted(SubjectKey.ORDER)
            .toList()) {
      Subject renamed = in(fleet.get(key));
      fleet.put(key, Subjects.NONE);
      fleet.put(
          key.kind() == SubjectKey.Kind.FLEET ? key : new SubjectKey(key.kind(), to, key.part()),
          renamed);
    }
    if (present.getPausesCount() > 0) {
      Subject joined = fleet.get(SubjectKey.host(to));
      fleet.put(
          SubjectKey.host(to),
          joined.toBuilder()
              .clearPauses()
              .addAllPauses(
                  Sets.union(
                          Set.copyOf(joined.getPausesList()), Set.copyOf(present.getPausesList()))
                      .stream()
                      .sorted(comparingLong(Action::getId))
                      .toList())
              .build());
    }
    if (present.hasHost()) {
      silence.closeAll("it reports as " + to);
    }
    Subject agent = present.hasHost() ? present : fleet.get(SubjectKey.host(to));
    if (agent.hasHost()) {
      fleet.put(
          agent.getHost().toBuilder()
              .clearFormerNames()
              .addAllFormerNames(
                  Stream.concat(agent.getHost().getFormerNamesList().stream(), Stream.of(from))
                      .filter(name -> !name.equals(to))
                      .distinct()
                      .toList())
              .build());
    }
    events.addAll(silence.events().stream().map(this::in).toList());
    // Their evidence names hosts.
    fleet.cardsOf(to).stream()
        .flatMap(Cards::blamed)
        .distinct()
        .toList()
        .forEach(
            culprit -> events.addAll(new FleetWide(fleet, thresholds, nowMillis).review(culprit)));
    fleet
        .pooledFalls()
        .forEach(key -> events.addAll(new FleetWide(fleet, thresholds, nowMillis).review(key)));
    return events;
  }

  /** The message with the new name in each field that names a host, at any depth. */
  @SuppressWarnings("unchecked") // A message's builder builds its own type.
  public <M extends Message> M in(M message) {
    Message.Builder renamed = message.toBuilder();
    message
        .getAllFields()
        .forEach(
            (field, value) -> {
              if (!field.isMapField()) {
                renamed.setField(
                    field,
                    value instanceof List<?> list
                        ? list.stream().map(each -> in(field.getName(), each)).toList()
                        : in(field.getName(), value));
              }
            });
    return (M) renamed.build();
  }

  private Object in(String field, Object value) {
    if (value instanceof Message message) {
      return in(message);
    }
    return HOST_FIELDS.contains(field) && value.equals(from) ? to : value;
  }
}
