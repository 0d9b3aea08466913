package busgauge.agent.doctor;

import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_FAR_NODE;
import static java.util.Comparator.comparingDouble;

import busgauge.advice.LinkAlone;
import busgauge.advice.NormalRate;
import busgauge.advice.Remedies;
import busgauge.format.FindingText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.CardPair;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Method;
import busgauge.v1.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Accounts for a card's pinned rate step by step, from what the card can do down to what was
 * measured.
 */
public final class RateBreakdown {
  public enum Basis {
    /** The machine reports it. */
    READ,
    MEASURED,
    /** Worked out from other figures. */
    INFERRED,
    UNEXPLAINED
  }

  /** {@code bytesPerSecond} is NaN for a step that has no figure. */
  public record Step(String name, double bytesPerSecond, Basis basis, String note) {}

  /** A smaller gap is within a healthy card's noise. */
  private static final double NOISE = 0.04;

  private final Run run;
  private final List<Step> steps = new ArrayList<>();

  private RateBreakdown(Run run) {
    this.run = run;
  }

  /** {@code host} has the runs of all the host's cards. */
  public static List<Step> of(Run run, List<Run> host) {
    RateBreakdown account = new RateBreakdown(run);
    if (NormalRate.of(run).isPresent()) {
      account.link();
    }
    account.transfers();
    account.wholeMachine(host);
    return List.copyOf(account.steps);
  }

  private void add(String name, double rate, Basis basis, String note) {
    steps.add(new Step(name, rate, basis, note));
  }

  private void link() {
    Link link = run.getLink();
    add(
        "the card can do",
        Pcie.cardCeiling(link),
        Basis.READ,
        Pcie.describe(link.getCardGeneration(), link.getCardWidth()));
    if (Pcie.upperEndUnknown(link)) {
      add("its slot allows", Double.NaN, Basis.READ, "hidden from a virtual machine");
    } else {
      add(
          "its slot allows",
          Pcie.capableCeiling(link),
          Basis.READ,
          Pcie.describe(link.getCapableGeneration(), link.getCapableWidth()));
    }
    add("the link trained at", Pcie.ceiling(link), Basis.READ, Pcie.describe(link));
    add(
        "after packet overhead",
        LinkAlone.afterOverhead(link),
        Basis.INFERRED,
        "payloads of "
            + LinkAlone.payloadBytes(link)
            + " bytes"
            + (link.hasMaxPayloadBytes() ? "" : " are assumed"));
    if (LinkAlone.measured(run).hasBytesPerSecond()) {
      add(
          "the link alone",
          LinkAlone.inferred(run),
          Basis.INFERRED,
          "ping_pong measured "
              + Units.gigabytes(LinkAlone.measured(run).getBytesPerSecond())
              + " in small transfers");
    }
  }

  private void transfers() {
    Measurement slower = Headline.slower(run);
    if (!slower.hasBytesPerSecond()) {
      return;
    }
    add(
        "with the host's memory",
        slower.getBytesPerSecond(),
        Basis.MEASURED,
        SeriesNames.plain(slower.getSeries()) + ", the slower direction");
    if (NormalRate.of(run).isEmpty()) {
      return;
    }
    double gap = LinkAlone.afterOverhead(run.getLink()) - slower.getBytesPerSecond();
    double inMemory =
        LinkAlone.lossIsInMemory(run) ? LinkAlone.inferred(run) - slower.getBytesPerSecond() : 0;
    if (inMemory > 0) {
      add(
          "lost in the host's memory",
          inMemory,
          Basis.INFERRED,
          String.join(" and ", FindingText.disturbances(run.getConditions())));
    }
    double left = Math.max(0, gap - inMemory);
    add(
        "left over",
        left,
        Basis.UNEXPLAINED,
        left < NOISE * Pcie.ceiling(run.getLink())
            ? "within a healthy card's noise"
            : Remedies.iommuTranslates(run) ? "the IOMMU translates, which can cost 15%" : "");
  }

  private void wholeMachine(List<Run> host) {
    slowest(run, METHOD_FAR_NODE)
        .ifPresent(
            rate ->
                add(
                    "with memory on the far node",
                    rate,
                    Basis.MEASURED,
                    "the card is on NUMA node " + run.getCard().getNumaNode()));
    int sharing = sharingUplink(run, host).size();
    slowest(run, METHOD_ALL_CARDS)
        .ifPresent(
            rate ->
                add(
                    "with all cards at once",
                    rate,
                    Basis.MEASURED,
                    sharing > 1
                        ? sharing + " cards share the uplink of " + Pcie.uplink(run.getLink())
                        : ""));
    for (boolean bothWays : List.of(false, true)) {
      CardPair.among(host).stream()
          .filter(
              pair ->
                  pair.bothWays() == bothWays
                      && (bothWays
                          ? pair.ends().contains(run.getCard().getPci())
                          : pair.from().equals(run)))
          .min(comparingDouble(CardPair::rate))
          .ifPresent(
              pair ->
                  add(
                      bothWays ? "its slowest pair, both ways" : "its slowest pair",
                      pair.rate(),
                      Basis.MEASURED,
                      (pair.name() + " " + Vocabulary.PEER_PATH.word(pair.figure().getPeerPath()))
                          .strip()));
    }
  }

  static OptionalDouble slowest(Run run, Method method) {
    return run.getMeasurementsList().stream()
        .filter(row -> row.getSeries().getMethod() == method && row.hasBytesPerSecond())
        .mapToDouble(Measurement::getBytesPerSecond)
        .min();
  }

  /**
   * The addresses of the cards behind this one's switch, itself included; none where the path is
   * hidden.
   */
  static List<String> sharingUplink(Run run, List<Run> host) {
    String uplink = Pcie.uplink(run.getLink());
    return host.stream()
        .filter(other -> !uplink.isEmpty() && Pcie.uplink(other.getLink()).equals(uplink))
        .map(other -> other.getCard().getPci())
        .toList();
  }
}
