package busgauge.model;

import busgauge.v1.HostLabels;
import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The labels that a site gives its hosts, such as {@code rack=r3}. */
public final class SiteLabels {
  /** Before a label's name in a run table's header. */
  public static final String PREFIX = "label_";

  private static final int MOST = 16;
  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,62}");

  /** What metrics, alerts and Prometheus use already, beside the names of facts. */
  private static final ImmutableSet<String> TAKEN =
      Stream.concat(
              Arrays.stream(Fact.values()).map(Fact::word),
              Stream.of(
                  "host",
                  "pci",
                  "peer_pci",
                  "method",
                  "memory_flag",
                  "direction",
                  "size_bytes",
                  "placement",
                  "status",
                  "severity",
                  "reason",
                  "version",
                  "kind",
                  "cause",
                  "culprit",
                  "fault",
                  "id",
                  "what",
                  "next_check",
                  "topic",
                  "alertname",
                  "alertstate",
                  "instance",
                  "job",
                  "shard",
                  "pod",
                  "namespace",
                  "service",
                  "endpoint",
                  "container",
                  "le",
                  "quantile"))
          .collect(ImmutableSet.toImmutableSet());

  private SiteLabels() {}

  /** Reads pairs such as {@code rack=r3}. Throws IllegalArgumentException. */
  public static HostLabels parse(List<String> pairs) {
    HostLabels.Builder labels = HostLabels.newBuilder();
    for (String pair : pairs) {
      List<String> parts = Splitter.on('=').limit(2).trimResults().splitToList(pair);
      if (parts.size() < 2) {
        throw new IllegalArgumentException("'" + pair + "' is not NAME=VALUE, as in rack=r3");
      }
      if (labels.containsValues(name(parts.get(0)))) {
        throw new IllegalArgumentException("the label " + parts.get(0) + " is given twice");
      }
      labels.putValues(name(parts.get(0)), parts.get(1));
    }
    problem(labels.build())
        .ifPresent(
            problem -> {
              throw new IllegalArgumentException(problem);
            });
    return labels.build();
  }

  /** Ignores letter case, and takes a hyphen for an underscore. */
  public static String name(String typed) {
    return typed.strip().toLowerCase(Locale.ROOT).replace('-', '_');
  }

  public static Optional<String> problem(HostLabels labels) {
    if (labels.getValuesCount() > MOST) {
      return Optional.of("a host may have " + MOST + " labels");
    }
    return labels.getValuesMap().entrySet().stream()
        .flatMap(
            label ->
                NAME.matcher(label.getKey()).matches()
                    ? Labels.problem(label.getValue(), true)
                        .map(problem -> "the label " + label.getKey() + " " + problem)
                        .stream()
                    : Stream.of(
                        "a label's name is a letter and up to 62 letters, digits or _, not '"
                            + Ascii.truncate(label.getKey(), 70, "...")
                            + "'"))
        .findFirst();
  }

  /** Its own name, or with the prefix where that is taken. */
  public static String inMetrics(String name) {
    return TAKEN.contains(name) || name.startsWith(PREFIX) ? PREFIX + name : name;
  }

  /** Each as {@code rack=r3}, by name. */
  public static List<String> pairs(Map<String, String> labels) {
    return labels.entrySet().stream()
        .map(label -> label.getKey() + "=" + label.getValue())
        .sorted()
        .toList();
  }
}
