package busgauge.collector.service;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.store.Setups;
import busgauge.collector.store.Store;
import busgauge.collector.store.Timeline;
import busgauge.model.Fact;
import busgauge.model.Labels;
import busgauge.state.CardState;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import busgauge.v1.Target;
import com.google.common.collect.Iterators;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where to look for one card's past: a slot, or every slot that a UUID has been in.
 *
 * @param uuid empty where it is a slot, whichever cards that has had
 * @param stays the latest last
 */
record CardTrail(String uuid, List<Stay> stays) {
  private static final int SLOTS_NAMED = 64;

  /** No other card is known to have been in the slot between these times. */
  record Stay(SubjectKey slot, long fromMillis, long untilMillis) {
    boolean covers(long timeMillis) {
      return timeMillis >= fromMillis && timeMillis <= untilMillis;
    }

    /**
     * Of one finding's events. What came later was true of the next card, so the removal ends it.
     */
    Stream<FindingEvent> whileItLasted(List<FindingEvent> events) {
      List<FindingEvent> own =
          events.stream().filter(event -> event.getTimeUnixMillis() <= untilMillis).toList();
      FindingEvent last = own.isEmpty() ? events.get(0) : own.get(own.size() - 1);
      return untilMillis == Long.MAX_VALUE || last.getType() == EVENT_TYPE_CLOSED
          ? own.stream()
          : Stream.concat(
              own.stream(),
              Stream.of(
                  last.toBuilder()
                      .setType(EVENT_TYPE_CLOSED)
                      .setTimeUnixMillis(untilMillis)
                      .setReason("the card was taken out")
                      .build()));
    }
  }

  /** With {@code oneCard}, a slot stands for the card that is in it, or was last. */
  static CardTrail of(FleetSnapshot fleet, Store store, Target target, boolean oneCard) {
    if (Labels.problem(target.getName(), true).isPresent()) {
      throw Targets.unknown(target);
    }
    List<CardState> cards = Targets.cards(fleet, target);
    List<SubjectKey> slots = slots(fleet, store, target);
    if (slots.size() > 1) {
      throw ServiceException.invalid(
          "say which card: "
              + slots.stream()
                  .limit(SLOTS_NAMED)
                  .map(slot -> slot.name() + " " + slot.part())
                  .collect(joining(", ")));
    }
    if (slots.isEmpty()
        || (!cards.isEmpty() && Cards.uuid(cards.get(0)).equalsIgnoreCase(target.getName()))) {
      Set<SubjectKey> had = new LinkedHashSet<>(slots);
      store
          .setups()
          .forEach(
              setup -> {
                if (Fact.UUID.of(setup.facts()).equalsIgnoreCase(target.getName())
                    && Targets.fits(target, setup.facts().getCard().getPci())) {
                  had.add(
                      SubjectKey.card(setup.facts().getHost(), setup.facts().getCard().getPci()));
                }
              });
      if (had.isEmpty()) {
        return of(fleet, store, bySerial(store, target), oneCard);
      }
      return new CardTrail(
          target.getName(),
          had.stream()
              .map(slot -> stay(store, slot, target.getName()))
              .sorted(comparingLong(stay -> lastSeen(store, stay.slot(), target.getName())))
              .toList());
    }
    SubjectKey slot = slots.get(0);
    String uuid =
        !oneCard
            ? ""
            : !cards.isEmpty()
                ? Cards.uuid(cards.get(0))
                : setups(store, slot)
                    .max(comparingLong(Setups.Setup::lastMillis))
                    .map(setup -> Fact.UUID.of(setup.facts()))
                    .orElse("");
    return new CardTrail(
        uuid,
        List.of(uuid.isEmpty() ? new Stay(slot, 0, Long.MAX_VALUE) : stay(store, slot, uuid)));
  }

  /** The present slots that a target names, or failing those the ones that a retired host had. */
  static List<SubjectKey> slots(FleetSnapshot fleet, Store store, Target target) {
    List<CardState> cards = Targets.cards(fleet, target);
    return !cards.isEmpty() || Labels.problem(target.getName(), true).isPresent()
        ? cards.stream().map(SubjectKey::of).toList()
        : store.addresses(target.getName()).stream()
            .filter(pci -> Targets.fits(target, pci))
            .map(pci -> SubjectKey.card(target.getName(), pci))
            .toList();
  }

  /** The card with that serial number: by its UUID, or by its slot where it has none. */
  private static Target bySerial(Store store, Target target) {
    List<Setups.Setup> found = new ArrayList<>();
    store
        .setups()
        .forEach(
            setup -> {
              if (setup.facts().getCard().getSerial().equalsIgnoreCase(target.getName())
                  && Targets.fits(target, setup.facts().getCard().getPci())) {
                found.add(setup);
              }
            });
    Run facts =
        found.stream()
            .max(comparingLong(Setups.Setup::lastMillis))
            .orElseThrow(() -> Targets.unknown(target))
            .facts();
    return facts.getCard().getUuid().isEmpty()
        ? Target.newBuilder().setName(facts.getHost()).setPci(facts.getCard().getPci()).build()
        : Target.newBuilder().setName(facts.getCard().getUuid()).build();
  }

  private static Stay stay(Store store, SubjectKey slot, String uuid) {
    Map<Boolean, List<Setups.Setup>> own =
        setups(store, slot)
            .filter(setup -> !Fact.UUID.of(setup.facts()).isEmpty())
            .collect(
                Collectors.partitioningBy(
                    setup -> Fact.UUID.of(setup.facts()).equalsIgnoreCase(uuid)));
    long first =
        own.getOrDefault(true, List.of()).stream()
            .mapToLong(Setups.Setup::firstMillis)
            .min()
            .orElse(Long.MAX_VALUE);
    long last = lastSeen(store, slot, uuid);
    List<Setups.Setup> others = own.getOrDefault(false, List.of());
    return new Stay(
        slot,
        others.stream()
            .mapToLong(setup -> setup.lastMillis() + 1)
            .filter(time -> time <= first)
            .max()
            .orElse(0),
        others.stream()
            .mapToLong(setup -> setup.firstMillis() - 1)
            .filter(time -> time >= last)
            .min()
            .orElse(Long.MAX_VALUE));
  }

  /** A card that was never measured is there now. */
  private static long lastSeen(Store store, SubjectKey slot, String uuid) {
    return setups(store, slot)
        .filter(setup -> Fact.UUID.of(setup.facts()).equalsIgnoreCase(uuid))
        .mapToLong(Setups.Setup::lastMillis)
        .max()
        .orElse(Long.MAX_VALUE);
  }

  private static Stream<Setups.Setup> setups(Store store, SubjectKey slot) {
    return store.setups().of(slot.name()).stream()
        .filter(setup -> setup.facts().getCard().getPci().equals(slot.part()));
  }

  SubjectKey latestSlot() {
    return stays.get(stays.size() - 1).slot();
  }

  /** It reads only as far as it is consumed. */
  Iterator<Summary> entries(Store store, long sinceMillis, long untilMillis, boolean newestFirst) {
    return Iterators.filter(
        store.entries(
            stays.stream()
                .map(
                    stay ->
                        new Timeline.Filter(
                            stay.slot().name(), stay.slot().part(), sinceMillis, untilMillis))
                .toList(),
            newestFirst),
        entry -> isOurs(entry.getTypical()));
  }

  private boolean isOurs(Run run) {
    return uuid.isEmpty()
        || (run.getCard().getUuid().isEmpty()
            ? stays.stream()
                .anyMatch(
                    stay ->
                        stay.slot().equals(SubjectKey.card(run.getHost(), run.getCard().getPci()))
                            && stay.covers(run.getTimeUnixMillis()))
            : run.getCard().getUuid().equalsIgnoreCase(uuid));
  }

  /** Those of findings that opened while the card was there, oldest first. */
  List<FindingEvent> events(Store store, long sinceMillis) {
    return stays.stream()
        .flatMap(
            stay ->
                store.events().of(stay.slot().name(), stay.slot().part()).stream()
                    .filter(event -> stay.covers(event.getFinding().getOpenedUnixMillis()))
                    .collect(
                        groupingBy(
                            event -> event.getFinding().getId(), LinkedHashMap::new, toList()))
                    .values()
                    .stream()
                    .flatMap(stay::whileItLasted))
        .filter(event -> event.getTimeUnixMillis() >= sinceMillis)
        .distinct()
        .sorted(comparingLong(FindingEvent::getTimeUnixMillis))
        .toList();
  }
}
