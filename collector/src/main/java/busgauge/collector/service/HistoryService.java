package busgauge.collector.service;

import static java.util.stream.Collectors.joining;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.store.Database;
import busgauge.collector.store.Timeline;
import busgauge.model.Labels;
import busgauge.v1.History;
import busgauge.v1.ListRunsRequest;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import busgauge.v1.Target;
import com.google.common.collect.Lists;
import java.util.List;

/** Reads the past of one card, or pages of runs. Retired cards have a past too. */
public record HistoryService(Database database) {
  private static final int RUNS_A_PAGE = 250;
  private static final int MOST_ENTRIES = 10_000;

  public History of(FleetSnapshot fleet, Target target, long sinceMillis) {
    SubjectKey slot = slot(fleet, target);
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
                  store.events().of(slot.name(), slot.part()).stream()
                      .filter(event -> event.getTimeUnixMillis() >= sinceMillis)
                      .toList())
              .build();
        });
  }

  private SubjectKey slot(FleetSnapshot fleet, Target target) {
    if (Labels.problem(target.getName(), true).isPresent()) {
      throw Targets.unknown(target);
    }
    List<SubjectKey> slots = Targets.cards(fleet, target).stream().map(SubjectKey::of).toList();
    if (slots.isEmpty()) {
      slots =
          database.read(
              store ->
                  store.addresses(target.getName()).stream()
                      .filter(pci -> Targets.fits(target, pci))
                      .map(pci -> SubjectKey.card(target.getName(), pci))
                      .toList());
    }
    if (slots.isEmpty()) {
      throw Targets.unknown(target);
    }
    if (slots.size() > 1) {
      throw ServiceException.invalid(
          "say which card: "
              + slots.stream().map(slot -> slot.name() + " " + slot.part()).collect(joining(", ")));
    }
    return slots.get(0);
  }

  /** By time, host and address. An empty page is the end. */
  public List<Run> page(ListRunsRequest request) {
    Timeline.Filter filter =
        new Timeline.Filter(
            ServiceException.checkText("host", request.getHost(), false),
            ServiceException.checkText("address", request.getPci(), false),
            request.getSinceUnixMillis(),
            request.getUntilUnixMillis() == 0 ? Long.MAX_VALUE : request.getUntilUnixMillis());
    return database.read(
        store -> {
          List<Run> runs =
              request.getSummaries()
                  ? store.summaries().after(filter, request.getAfter(), RUNS_A_PAGE).stream()
                      .map(Summary::getTypical)
                      .toList()
                  : store.runs().after(filter, request.getAfter(), RUNS_A_PAGE);
          if (runs.isEmpty()
              && !filter.host().isEmpty()
              && store.addresses(filter.host()).isEmpty()) {
            throw Targets.unknown(Target.newBuilder().setName(filter.host()).build());
          }
          return runs;
        });
  }
}
