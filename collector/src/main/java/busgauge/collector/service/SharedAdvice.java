package busgauge.collector.service;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import busgauge.advice.AdviceText;
import busgauge.format.Units;
import busgauge.v1.Advice;
import busgauge.v1.HostStatus;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * One piece of advice, and all the cards that have it. Its figures are those of the first card.
 *
 * @param where such as {@code gpu01 0000:17:00.0}, or {@code 16 cards of gpu01, gpu02}
 */
public record SharedAdvice(String topic, String where, String text, String remedy) {
  private static final int HOSTS_NAMED = 8;

  /** With the largest gain first. */
  public static List<SharedAdvice> of(List<HostStatus> hosts) {
    record Holder(String host, String pci, Advice advice) {}
    return hosts.stream()
        .sorted(comparing(HostStatus::getHost))
        .flatMap(
            host ->
                host.getCardsList().stream()
                    .flatMap(
                        card ->
                            card.getAdviceList().stream()
                                .map(
                                    advice ->
                                        new Holder(
                                            host.getHost(), card.getCard().getPci(), advice))))
        .collect(groupingBy(holder -> holder.advice().getKey(), LinkedHashMap::new, toList()))
        .values()
        .stream()
        .sorted(comparingDouble(holders -> -holders.get(0).advice().getGainRatio()))
        .map(
            holders -> {
              Holder first = holders.get(0);
              return new SharedAdvice(
                  AdviceText.topic(first.advice()),
                  holders.size() == 1
                      ? first.host() + " " + first.pci()
                      : holders.size()
                          + " cards of "
                          + Units.some(
                              holders.stream().map(Holder::host).distinct().toList(), HOSTS_NAMED),
                  first.advice().getText(),
                  first.advice().getRemedy());
            })
        .toList();
  }
}
