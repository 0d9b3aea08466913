package busgauge.collector.insight;

import static java.util.stream.Collectors.joining;

import busgauge.collector.detect.SubjectKey;
import busgauge.collector.store.Committed;
import busgauge.collector.store.Database;
import busgauge.collector.store.Timeline;
import busgauge.model.Labels;
import busgauge.model.Pcie;
import busgauge.state.CardState;
import busgauge.v1.History;
import busgauge.v1.Summary;
import busgauge.v1.Target;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.Stream;

/** Finds a card by what an operator calls it, and reads its past. Retired cards have one too. */
public record Histories(Committed state, Database database) {
  private static final int MOST_ENTRIES = 10_000;

  /** The present cards that a target names, which may be none. */
  public List<CardState> cards(Target target) {
    String pci = address(target);
    return state.cards().stream()
        .filter(
            card ->
                card.getHost().equals(target.getName())
                    || (!target.getName().isEmpty()
                        && Overview.facts(card)
                            .getCard()
                            .getUuid()
                            .equalsIgnoreCase(target.getName())))
        .filter(card -> pci.isEmpty() || pci.equals(card.getPci()))
        .toList();
  }

  public static String address(Target target) {
    return Pcie.address(target.getPci()).orElse(target.getPci());
  }

  public static NoSuchElementException unknown(Target target) {
    return new NoSuchElementException(
        target.getPci().isEmpty()
            ? "no host or card is called " + target.getName()
            : target.getName() + " has no card at " + target.getPci());
  }

  public History of(Target target, long sinceMillis) {
    SubjectKey slot = slot(target);
    return database.read(
        store -> {
          List<Summary> newest =
              store.latest(
                  new Timeline.Filter(slot.name(), slot.part(), sinceMillis, Long.MAX_VALUE),
                  MOST_ENTRIES + 1);
          List<Summary> entries =
              Lists.reverse(newest.subList(0, Math.min(newest.size(), MOST_ENTRIES)));
          return History.newBuilder()
              .setHost(slot.name())
              .setPci(slot.part())
              .addAllEntries(entries)
              .setTruncated(newest.size() > MOST_ENTRIES)
              .addAllChanges(FactChanges.among(entries.stream().map(Summary::getTypical).toList()))
              .addAllEvents(
                  store.events(slot.name(), slot.part()).stream()
                      .filter(event -> event.getTimeUnixMillis() >= sinceMillis)
                      .toList())
              .build();
        });
  }

  private SubjectKey slot(Target target) {
    if (Labels.problem(target.getName(), true).isPresent()) {
      throw unknown(target);
    }
    List<SubjectKey> slots =
        cards(target).stream().map(card -> SubjectKey.card(card.getHost(), card.getPci())).toList();
    if (slots.isEmpty()) {
      slots =
          database.read(
              store ->
                  Stream.of(store.runs(), store.summaries())
                      .flatMap(table -> table.addresses(target.getName()).stream())
                      .distinct()
                      .filter(pci -> target.getPci().isEmpty() || pci.equals(address(target)))
                      .map(pci -> SubjectKey.card(target.getName(), pci))
                      .toList());
    }
    if (slots.isEmpty()) {
      throw unknown(target);
    }
    if (slots.size() > 1) {
      throw new IllegalArgumentException(
          "say which card: "
              + slots.stream().map(slot -> slot.name() + " " + slot.part()).collect(joining(", ")));
    }
    return slots.get(0);
  }
}
