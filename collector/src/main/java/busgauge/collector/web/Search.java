package busgauge.collector.web;

import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.service.Findings;
import busgauge.collector.service.HostNames;
import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.model.Fact;
import busgauge.v1.Finding;
import busgauge.v1.HostStatus;
import busgauge.v1.Run;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What was typed into the fleet page's box. Each word must fit a card or its host: as part of a
 * value, as a whole value with {@code *} for anything, or as {@code name=value}.
 */
final class Search {
  private static final int MOST_WORDS = 16;

  /** Something that is known of a host or a card, such as its rack or its driver. */
  private record Field(String name, String value) {}

  private final List<Predicate<List<Field>>> words;

  Search(String query, FleetSnapshot fleet) {
    words =
        Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToStream(query)
            .limit(MOST_WORDS)
            .map(word -> parse(word, fleet))
            .toList();
  }

  private static Predicate<List<Field>> parse(String typed, FleetSnapshot fleet) {
    HostNames hosts = new HostNames(List.of(typed), fleet);
    // So gpu* chooses hosts, though every UUID begins with GPU.
    if (typed.contains("*") && !hosts.present().isEmpty()) {
      return fields -> hosts.test(fields.get(0).value());
    }
    String word = lower(typed);
    List<String> named = Splitter.on('=').limit(2).splitToList(word);
    Predicate<Field> fits;
    if (named.size() == 2 || word.contains("*")) {
      HostNames pattern = new HostNames(List.of(Iterables.getLast(named, "")), FleetSnapshot.EMPTY);
      fits =
          field ->
              (named.size() == 1 || field.name().equals(named.get(0)))
                  && pattern.test(lower(field.value()));
    } else {
      fits = field -> field.name().equals(word) || lower(field.value()).contains(word);
    }
    return fields -> fields.stream().anyMatch(fits);
  }

  boolean isEmpty() {
    return words.isEmpty();
  }

  /** Whether the host fits without a look at its cards. */
  boolean fits(HostStatus host) {
    return isEmpty() || fits(fields(host));
  }

  /** The addresses of the cards that fit. */
  Set<String> cards(HostStatus host, FleetSnapshot fleet) {
    return host.getCardsList().stream()
        .filter(
            card ->
                fits(
                    Streams.concat(
                        fields(host),
                        Stream.of(new Field("state", Severity.state(host, card))),
                        fields(Cards.facts(fleet.card(host.getHost(), card.getCard().getPci()))),
                        Findings.of(host, card).stream()
                            .flatMap(finding -> fields(finding, fleet)))))
        .map(card -> card.getCard().getPci())
        .collect(toSet());
  }

  /** Whether a card that is no longer in the fleet fits. {@code state} says how it went. */
  boolean fitsGone(String host, String state, Run facts) {
    return !isEmpty()
        && fits(
            Stream.concat(
                Stream.of(new Field("host", host), new Field("state", state)), fields(facts)));
  }

  /** The host's name comes first. */
  private boolean fits(Stream<Field> fields) {
    List<Field> all = fields.toList();
    return words.stream().allMatch(word -> word.test(all));
  }

  private static Stream<Field> fields(HostStatus host) {
    return Streams.concat(
        Stream.of(new Field("host", host.getHost())),
        host.getLabelsMap().entrySet().stream()
            .map(label -> new Field(label.getKey(), label.getValue())),
        host.getFindingsList().stream().flatMap(finding -> fields(finding, FleetSnapshot.EMPTY)));
  }

  private static Stream<Field> fields(Run facts) {
    return Stream.concat(
        Stream.of(new Field("pci", facts.getCard().getPci())),
        Fact.STEADY.stream()
            .filter(fact -> fact.type() == Fact.Type.TEXT && !fact.of(facts).isEmpty())
            .map(fact -> new Field(fact.word(), fact.of(facts))));
  }

  /** With the id of the fleet-wide finding that it is part of. */
  private static Stream<Field> fields(Finding finding, FleetSnapshot fleet) {
    return Stream.concat(
        Stream.of(
            new Field("finding", FindingText.brief(finding)), new Field("id", finding.getId())),
        fleet.fleetFindings().stream()
            .filter(
                wide ->
                    !wide.getCulprit().isEmpty()
                        && SubjectKey.culprit(wide).equals(SubjectKey.culprit(finding)))
            .map(wide -> new Field("id", wide.getId())));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
