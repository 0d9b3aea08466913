package busgauge.collector.web;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.HostNames;
import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.model.Fact;
import busgauge.state.CardState;
import busgauge.v1.HostStatus;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What was typed into the fleet page's box. Each word must be found in a card or its host; one with
 * {@code *} or {@code =} chooses hosts.
 */
final class Search {
  private static final int MOST_WORDS = 16;

  private final List<String> words;
  private final List<HostNames> patterns;

  Search(String query, FleetSnapshot fleet) {
    Map<Boolean, List<String>> chooses =
        Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToStream(query)
            .limit(MOST_WORDS)
            .collect(Collectors.partitioningBy(word -> word.contains("*") || word.contains("=")));
    words =
        chooses.getOrDefault(false, List.of()).stream()
            .map(word -> word.toLowerCase(Locale.ROOT))
            .toList();
    patterns =
        chooses.getOrDefault(true, List.of()).stream()
            .map(word -> new HostNames(List.of(word), fleet))
            .toList();
  }

  boolean isEmpty() {
    return words.isEmpty() && patterns.isEmpty();
  }

  /** Whether the host fits without a look at its cards. */
  boolean fits(HostStatus host) {
    return chooses(host.getHost()) && words.stream().allMatch(text(host)::contains);
  }

  /** The addresses of the cards that fit. */
  Set<String> cards(HostStatus host, FleetSnapshot fleet) {
    return host.getCardsList().stream()
        .filter(
            card ->
                chooses(host.getHost())
                    && fits(
                        text(host) + " " + Severity.state(host, card),
                        fleet.card(host.getHost(), card.getCard().getPci())))
        .map(card -> card.getCard().getPci())
        .collect(toSet());
  }

  boolean fitsRetired(CardState card) {
    return !isEmpty() && chooses(card.getHost()) && fits(card.getHost() + " retired", card);
  }

  private boolean chooses(String host) {
    return patterns.stream().allMatch(pattern -> pattern.test(host));
  }

  private boolean fits(String around, CardState card) {
    StringBuilder text = new StringBuilder(around).append(' ').append(card.getPci());
    Fact.STEADY.stream()
        .filter(fact -> fact.type() == Fact.Type.TEXT)
        .forEach(fact -> text.append(' ').append(fact.of(Cards.facts(card))));
    card.getFindingsList()
        .forEach(
            finding ->
                text.append(' ')
                    .append(FindingText.brief(finding))
                    .append(' ')
                    .append(finding.getId()));
    return words.stream().allMatch(text.toString().toLowerCase(Locale.ROOT)::contains);
  }

  private static String text(HostStatus host) {
    return Streams.concat(
            Stream.of(host.getHost()),
            host.getLabelsMap().values().stream(),
            host.getFindingsList().stream().map(FindingText::brief))
        .collect(joining(" "))
        .toLowerCase(Locale.ROOT);
  }
}
