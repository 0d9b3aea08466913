package busgauge.advice;

import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_ACS;
import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_BAR;
import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_BELOW_EXPECTED;
import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_IOMMU;
import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_MEMORY;
import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_PERSISTENCE;
import static busgauge.v1.AdviceTopic.ADVICE_TOPIC_SLOT;
import static busgauge.v1.PeerPath.PEER_PATH_STAGED;
import static java.util.Comparator.comparingDouble;

import busgauge.format.FindingText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.CardPair;
import busgauge.model.Headline;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.model.Vendor;
import busgauge.model.Vocabulary;
import busgauge.v1.Advice;
import busgauge.v1.AdviceTopic;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Gives the advice that follows from one host's runs alone. A setting is named as a likely cause
 * only where a figure is low.
 */
public final class Adviser {
  /** Direct copies get advice below these shares of the links that join the pair. */
  private static final double LEAST_OF_NVLINK = 0.70;

  private static final double LEAST_OF_XGMI = 0.60;
  private static final double LEAST_OF_PCIE = 0.70;

  /** Both ways at once should be nearly twice one way. ACS brings it down to about the same. */
  private static final double LEAST_GAIN_BOTH_WAYS = 1.3;

  /** What a translating IOMMU typically costs pinned transfers. */
  private static final double IOMMU_GAIN = 0.15;

  private static final long SMALL_BAR_BYTES = 256 * Units.MIB;

  private final Run run;
  private final List<CardPair> pairs;
  private final List<Advice> advice = new ArrayList<>();

  private Adviser(Run run, List<CardPair> pairs) {
    this.run = run;
    this.pairs = pairs;
  }

  /**
   * The advice for one card, with the largest gain first.
   *
   * @param pairs the pairs of its host
   * @param slowerThanLikeHosts whether the fleet shows that the card is slow, whatever its class
   *     allows
   */
  public static List<Advice> about(Run run, List<CardPair> pairs, boolean slowerThanLikeHosts) {
    Adviser adviser =
        new Adviser(
            run,
            pairs.stream()
                .filter(pair -> pair.from().getCard().getPci().equals(run.getCard().getPci()))
                .toList());
    if (Pcie.carriesTheData(run.getLink(), run.getMeasurementsList())) {
      slot(run.getLink()).ifPresent(adviser.advice::add);
    }
    adviser.pinnedRate(slowerThanLikeHosts);
    adviser.copiesBetweenCards();
    adviser.persistence();
    return adviser.advice.stream()
        .sorted(comparingDouble(Advice::getGainRatio).reversed())
        .toList();
  }

  /**
   * Advice for a card whose slot is slower than the card is. A guest cannot see its slot, so its
   * link stands for that.
   */
  public static Optional<Advice> slot(Link link) {
    boolean guest = Pcie.upperEndUnknown(link);
    int generation = guest ? link.getGeneration() : link.getCapableGeneration();
    int width = guest ? link.getWidth() : link.getCapableWidth();
    String text =
        "The card can do "
            + Pcie.describe(link.getCardGeneration(), link.getCardWidth())
            + ", but "
            + (guest ? "it was given " : "its slot allows only ")
            + Pcie.describe(generation, width)
            + ".";
    return Pcie.slower(Pcie.ceiling(generation, width), Pcie.cardCeiling(link))
        ? Optional.of(
            of(
                ADVICE_TOPIC_SLOT,
                text,
                text,
                Remedies.slot(link),
                Pcie.cardCeiling(link) / Pcie.ceiling(generation, width) - 1))
        : Optional.empty();
  }

  /**
   * {@code about} tells this advice from others of its topic, and must hold no figure that varies.
   */
  public static Advice of(
      AdviceTopic topic, String about, String text, String remedy, double gainRatio) {
    return Advice.newBuilder()
        .setTopic(topic)
        .setKey(Vocabulary.ADVICE.word(topic) + " " + about)
        .setText(text)
        .setRemedy(remedy)
        .setGainRatio(gainRatio)
        .build();
  }

  private void add(AdviceTopic topic, String about, String text, String remedy, double gainRatio) {
    advice.add(of(topic, about, text, remedy, gainRatio));
  }

  private void pinnedRate(boolean slowerThanLikeHosts) {
    Optional<NormalRate> normal = NormalRate.of(run);
    if (normal.isEmpty() || !FindingText.disturbances(run.getConditions()).isEmpty()) {
      return;
    }
    boolean low = normal.get().missedBy(run);
    double gain = Math.max(0, normal.get().low() / NormalRate.shareOfLink(run) - 1);
    boolean iommu = (low || slowerThanLikeHosts) && Remedies.iommuTranslates(run);
    boolean memory = low && LinkAlone.lossIsInMemory(run);
    if (iommu) {
      add(
          ADVICE_TOPIC_IOMMU,
          "pinned",
          "Pinned transfers are slow, and the IOMMU translates each of them, which typically costs"
              + " 15%.",
          Remedies.iommu(run),
          Math.max(gain, IOMMU_GAIN));
    }
    if (memory) {
      add(
          ADVICE_TOPIC_MEMORY,
          "pinned",
          "The link alone could carry about "
              + Units.gigabytes(LinkAlone.inferred(run))
              + " GB/s, so large transfers probably wait for the host's memory.",
          Remedies.memory(run),
          gain);
    }
    if (low) {
      Measurement slower = Headline.slower(run);
      add(
          ADVICE_TOPIC_BELOW_EXPECTED,
          Likeness.model(run) + " " + Pcie.describe(run.getLink()),
          SeriesNames.heading(slower.getSeries())
              + " reach "
              + Units.gigabytes(slower.getBytesPerSecond())
              + " GB/s, which is "
              + Units.percent(NormalRate.shareOfLink(run))
              + " of the "
              + Pcie.describe(run.getLink())
              + " link. Normal for "
              + normal.get().cards()
              + " is "
              + normal.get().range(run.getLink())
              + ".",
          iommu
              ? "The IOMMU is the likely cause."
              : memory ? "The host's memory is the likely cause." : otherRemedy(),
          gain);
    }
  }

  private String otherRemedy() {
    return LinkAlone.payloadBytes(run.getLink()) < 256
        ? "The link's payload size is "
            + LinkAlone.payloadBytes(run.getLink())
            + " bytes, which costs about 10%. Raise Max Payload in the BIOS, or boot with"
            + " pci=pcie_bus_perf."
            + Remedies.CHECK
        : Remedies.UNEXPLAINED;
  }

  private void copiesBetweenCards() {
    pairs.stream()
        .filter(
            pair ->
                pair.direct()
                    && !pair.bothWays()
                    && (pair.broken() || pair.rate() < leastRate(pair)))
        .min(comparingDouble(CardPair::rate))
        .ifPresent(this::slowPair);
    pairs.stream()
        .filter(
            pair ->
                pair.bothWays()
                    && pair.direct()
                    && pair.overPcie()
                    && redirects(pair)
                    && pair.rate() < LEAST_GAIN_BOTH_WAYS * oneWay(pair))
        .findFirst()
        .ifPresent(
            pair ->
                add(
                    ADVICE_TOPIC_ACS,
                    "both ways",
                    "Copies "
                        + pair.name()
                        + " reach "
                        + Units.gigabytes(pair.rate())
                        + " GB/s in all, against "
                        + Units.gigabytes(oneWay(pair))
                        + " one way. ACS is on, which sends them through the processor.",
                    Remedies.acs(run),
                    2 * oneWay(pair) / pair.rate() - 1));
    long bar = run.getCard().getBarBytes();
    if (bar > 0
        && bar <= SMALL_BAR_BYTES
        && run.getCard().getMemoryBytes() > bar
        && !pairs.isEmpty()
        && pairs.stream().allMatch(pair -> pair.figure().getPeerPath() == PEER_PATH_STAGED)) {
      add(
          ADVICE_TOPIC_BAR,
          "staged",
          "Copies to other cards go through the host's memory, and the card's BAR is only "
              + Units.size(bar)
              + ", which rules out direct copies.",
          "Turn on Above 4G Decoding and Resizable BAR in the BIOS, which needs a UEFI boot. Some"
              + " models still refuse direct copies."
              + Remedies.CHECK,
          0);
    }
  }

  private void slowPair(CardPair pair) {
    String text =
        "Direct copies "
            + pair.name()
            + " reach "
            + Units.gigabytes(pair.rate())
            + " GB/s, where the cards reach "
            + Units.gigabytes(pair.hostRate())
            + " to the host"
            + (pair.figure().hasPeerCeilingBytesPerSecond()
                ? " and their own links can carry "
                    + Units.gigabytes(pair.figure().getPeerCeilingBytesPerSecond())
                : "")
            + ".";
    double gain = Math.max(pair.hostRate(), leastRate(pair)) / pair.rate() - 1;
    if (pair.overPcie() && Remedies.iommuTranslates(run)) {
      add(
          ADVICE_TOPIC_IOMMU,
          "pairs",
          text + " The IOMMU translates them.",
          Remedies.iommu(run),
          gain);
    } else if (pair.overPcie() && redirects(pair)) {
      add(
          ADVICE_TOPIC_ACS,
          "one way",
          text + " ACS is on, which sends them through the processor.",
          Remedies.acs(run),
          gain);
    } else {
      add(
          ADVICE_TOPIC_BELOW_EXPECTED,
          "pairs " + Likeness.model(run),
          text,
          pair.overPcie()
              ? "Some processors pass copies between their ports slowly. Cards behind one PCIe"
                  + " switch avoid that."
              : Remedies.peerLink(run),
          gain);
    }
  }

  /**
   * Zero where nothing is known of the pair's link, or the copy crosses from one NUMA node to
   * another.
   */
  private static double leastRate(CardPair pair) {
    if (pair.figure().hasPeerCeilingBytesPerSecond()) {
      return pair.figure().getPeerCeilingBytesPerSecond()
          * (Vendor.of(pair.from().getCard()) == Vendor.AMD ? LEAST_OF_XGMI : LEAST_OF_NVLINK);
    }
    double ceiling =
        Math.min(Pcie.ceiling(pair.from().getLink()), Pcie.ceiling(pair.to().getLink()));
    return pair.overPcie() && !pair.crossesNodes() && ceiling > 0 ? LEAST_OF_PCIE * ceiling : 0;
  }

  private static boolean redirects(CardPair pair) {
    return pair.from().getLink().getAcs().equals("on") || pair.to().getLink().getAcs().equals("on");
  }

  private double oneWay(CardPair both) {
    return pairs.stream()
        .filter(pair -> !pair.bothWays() && pair.ends().equals(both.ends()))
        .mapToDouble(CardPair::rate)
        .findFirst()
        .orElse(0);
  }

  private void persistence() {
    if (run.getCard().getPersistence().equals("off")) {
      add(
          ADVICE_TOPIC_PERSISTENCE,
          "off",
          "Persistence mode is off, so each program waits 1 to 3 s a card for the driver to start."
              + " Transfers are no slower.",
          "Run 'systemctl enable --now nvidia-persistenced', which costs a few watts on an idle"
              + " card. Then 'nvidia-smi -q' shows Persistence Mode as Enabled.",
          0);
    }
  }
}
