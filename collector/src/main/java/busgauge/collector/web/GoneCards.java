package busgauge.collector.web;

import static java.util.stream.Collectors.toCollection;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.format.PageLinks;
import busgauge.state.CardState;
import busgauge.state.Period;
import busgauge.v1.Run;
import com.google.common.collect.Lists;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the cards that were retired, or that another has replaced in their slot. */
final class GoneCards {
  record Found(String state, String label, String link) {}

  private GoneCards() {}

  static Stream<Found> fitting(Search search, FleetSnapshot fleet) {
    if (search.isEmpty()) {
      return Stream.empty();
    }
    Set<String> listed =
        fleet.cards().stream().map(Cards::uuid).collect(toCollection(HashSet::new));
    return Stream.concat(
        fleet.retiredCards().stream()
            .filter(card -> search.fitsGone(card.getHost(), "retired", Cards.facts(card)))
            .map(
                card ->
                    found(
                        "retired",
                        card,
                        Cards.facts(card),
                        PageLinks.card(card.getHost(), card.getPci()))),
        fleet.cards().stream()
            .flatMap(
                slot ->
                    Lists.reverse(slot.getHistory().getPeriodsList()).stream()
                        .map(Period::getFacts)
                        .filter(
                            facts ->
                                !facts.getCard().getUuid().isEmpty()
                                    && listed.add(facts.getCard().getUuid()))
                        .filter(facts -> search.fitsGone(slot.getHost(), "removed", facts))
                        .map(
                            facts ->
                                found(
                                    "removed",
                                    slot,
                                    facts,
                                    PageLinks.card(facts.getCard().getUuid(), "")))));
  }

  private static Found found(String state, CardState slot, Run facts, String link) {
    return new Found(
        state, slot.getHost() + " " + slot.getPci() + " " + facts.getCard().getName(), link);
  }
}
