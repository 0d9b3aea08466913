package busgauge.collector.service;

import static java.util.stream.Collectors.toCollection;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.compare.HostFault;
import busgauge.collector.service.compare.SlotPeriod;
import busgauge.collector.service.compare.TrialGate;
import busgauge.collector.store.Database;
import busgauge.model.Fact;
import busgauge.state.CardState;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Says whether one value of a fact, such as a driver, is worse than another. */
public record ComparisonService(Supplier<FleetSnapshot> snapshots, Database database) {
  public static final double DEFAULT_TOLERANCE = 0.05;

  /** A change of the link or of the card is what a comparison looks for, or rules out. */
  public static final ImmutableList<Fact> FACTS =
      Fact.CAUSES.stream()
          .filter(fact -> fact.role() != Fact.Role.LINK_CAUSE && fact != Fact.UUID)
          .collect(ImmutableList.toImmutableList());

  private static final int VALUES_NAMED = 20;

  public Comparison compare(CompareRequest request) {
    Fact fact =
        (request.getFactName().isEmpty()
                ? Fact.blamedAs(request.getFact())
                : Fact.named(request.getFactName()))
            .filter(FACTS::contains)
            .orElseThrow(
                () -> ServiceException.invalid("only these can be compared: " + Fact.words(FACTS)));
    if (request.getBase().equals(request.getCandidate())) {
      throw ServiceException.invalid("the two values are the same");
    }
    if (!(request.getToleranceRatio() > 0 && request.getToleranceRatio() < 1)) {
      throw ServiceException.invalid("the tolerance must be between 0 and 1");
    }
    Set<String> values = Set.of(request.getBase(), request.getCandidate());
    FleetSnapshot fleet =
        withArchived(
            card ->
                card.getHistory().getPeriodsList().stream()
                    .anyMatch(period -> values.contains(fact.of(period.getFacts()))));
    HostNames hosts = new HostNames(request.getHostsList(), fleet);
    List<SlotPeriod> stints = SlotPeriod.all(fleet, hosts);
    requireMeasured(stints, fact, request);
    return gate(fleet).compare(stints, hosts, fact, request);
  }

  /** The values that each model has ever had of each fact, with their rates and verdicts. */
  public SideBySide sideBySide() {
    FleetSnapshot fleet = snapshots.get();
    return SideBySide.of(gate(fleet), SlotPeriod.all(fleet, host -> true), fleet);
  }

  private FleetSnapshot withArchived(Predicate<CardState> wanted) {
    return snapshots.get().withRetired(database.read(store -> store.archive().newestCards(wanted)));
  }

  private TrialGate gate(FleetSnapshot fleet) {
    return new TrialGate(
        fleet,
        HostFault.all(
            fleet,
            database.read(
                store -> store.events().closings(event -> true, List.of(), Long.MAX_VALUE))));
  }

  /** Refuses a value that was never measured, and names those that were. */
  private static void requireMeasured(List<SlotPeriod> setups, Fact fact, CompareRequest request) {
    Set<String> values =
        setups.stream()
            .map(setup -> fact.of(setup.facts()))
            .filter(value -> !value.isEmpty())
            .collect(toCollection(TreeSet::new));
    for (String value : List.of(request.getBase(), request.getCandidate())) {
      if (!values.contains(value)) {
        throw ServiceException.notFound(
            "nothing was measured with "
                + fact.word()
                + " "
                + value
                + (request.getHostsCount() > 0 ? " on those hosts" : "")
                + (values.isEmpty()
                    ? ""
                    : "; there is " + String.join(", ", Iterables.limit(values, VALUES_NAMED))));
      }
    }
  }
}
