package busgauge.collector.judge.cards;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.cause.Blame;
import busgauge.collector.judge.cause.SharedTraits;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.OpenFalls;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.collector.judge.series.Shortfall;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.state.SeriesLevel;
import busgauge.v1.Link;
import com.google.common.math.DoubleMath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Compares a card with its peers and with its link, which finds one that was slow from its first
 * day.
 */
public final class Outliers {
  /** Until then, a card may not have shown its best. */
  private static final int FEWEST_RUNS = 6;

  /** Series other than pinned transfers differ more among healthy cards. */
  private static final double OTHER_SERIES = 1.5;

  private static final Comparator<Shortfall> BY_SIZE = comparingDouble(Shortfall::size);

  private Outliers() {}

  public static void apply(CardDraft draft) {
    Optional<Fault> open = draft.fault(FINDING_KIND_OUTLIER);
    Fall known =
        open.flatMap(fault -> fault.getFallsList().stream().findFirst())
            .orElse(Fall.getDefaultInstance());
    if (known.hasSeries()
        && (OpenFalls.otherModel(draft, known)
            || !draft.evidence().stillMeasured(SeriesId.of(known)))) {
      OpenFalls.close(draft, open.orElseThrow(), "");
      return;
    }
    List<Shortfall> ofPeers = new ArrayList<>();
    List<Shortfall> ofLink = new ArrayList<>();
    boolean knownIsJudged = false;
    for (SeriesLevel level : draft.card.getLevelsList()) {
      SeriesCase series = draft.evidence().of(SeriesId.of(level.getSeries()));
      boolean isKnown = known.getSeries().equals(level.getSeries());
      if (level.getForPeers() > 0
          && (isKnown
              || series.history.lastMillis() == draft.card.getMeasured().getTimeUnixMillis())) {
        compare(draft, series, level, isKnown ? known : Fall.getDefaultInstance(), ofPeers, ofLink);
        knownIsJudged |= isKnown;
      }
    }
    Optional<Shortfall> belowPeers = ofPeers.stream().max(BY_SIZE);
    belowPeers.ifPresent(worst -> draft.card.setPeerShortfall(worst.size()));
    // Peers come first, since they can also show the cause.
    Optional<Shortfall> worst =
        belowPeers
            .filter(found -> found.size() >= 1)
            .or(() -> Stream.concat(belowPeers.stream(), ofLink.stream()).max(BY_SIZE));
    if (worst.isEmpty() || (open.isPresent() && !knownIsJudged)) {
      return;
    }
    boolean stays = open.isPresent() && !draft.rejudgingOtherThan(known.getThresholds());
    boolean byLink = ofLink.contains(worst.get());
    if (stays ? !worst.get().lasts() : worst.get().size() < 1) {
      open.ifPresent(
          fault ->
              OpenFalls.close(
                  draft,
                  fault,
                  byLink
                      ? "the card makes good use of its link"
                      : "the card is level with its peers"));
    } else if (open.isPresent() || worst.get().proven(FEWEST_RUNS)) {
      raise(draft, worst.get(), byLink);
    } else {
      SeriesCase series = worst.get().series();
      draft.card.setDoubt(
          "its "
              + SeriesNames.plain(series.id.series())
              + " are slow for such a card, which is not confirmed yet");
      if (!worst.get().proven(1)) {
        Levels.unusableSince(draft, series, series.history.firstMillis());
      }
    }
  }

  private static void compare(
      CardDraft draft,
      SeriesCase series,
      SeriesLevel level,
      Fall known,
      List<Shortfall> ofPeers,
      List<Shortfall> ofLink) {
    double tolerance =
        Math.max(
            draft.thresholds.outlier() * (series.bound == Bound.LINK ? OTHER_SERIES : 1),
            level.getAllowance());
    double ceiling = 1 / Slowness.shareOfLink(draft.card.getMeasured(), series.id.series(), 1);
    if (level.getOthers() >= draft.thresholds.minPeers()) {
      ofPeers.add(Shortfall.of(series, level.getOfOthers(), tolerance));
    } else if (known.hasSeries()
        && !DoubleMath.fuzzyEquals(
            known.getBefore() / ceiling, Slowness.HEALTHY_SHARE_OF_LINK, 1e-6)) {
      // Peers that are gone, or that an upgrade has put in another group for a while, clear no
      // card.
      ofPeers.add(Shortfall.of(series, known.getBefore(), tolerance));
    }
    if (!Double.isNaN(ceiling)) {
      ofLink.add(
          Shortfall.of(
              series,
              Slowness.HEALTHY_SHARE_OF_LINK * ceiling,
              1 - Slowness.LEAST_SHARE_OF_LINK / Slowness.HEALTHY_SHARE_OF_LINK));
    }
  }

  private static void raise(CardDraft draft, Shortfall worst, boolean byLink) {
    Link link = draft.card.getMeasured().getLink();
    Fall fall = worst.fall().build();
    String evidence =
        SeriesNames.heading(fall.getSeries())
            + " reach "
            + Units.gigabytes(worst.level())
            + " GB/s, "
            + (byLink
                ? Units.percent(worst.level() / Pcie.ceiling(link))
                    + " of its "
                    + Pcie.describe(link)
                    + " link, where healthy cards reach "
                    + Units.percent(Slowness.HEALTHY_SHARE_OF_LINK)
                    + " or more."
                : Units.percent(1 - worst.level() / worst.expected())
                    + " below the "
                    + Units.gigabytes(worst.expected())
                    + " of like cards.");
    draft.raise(
        (byLink ? Blame.UNKNOWN : SharedTraits.blame(draft))
            .applyTo(
                OpenFindings.draft(
                        FINDING_KIND_OUTLIER, CAUSE_UNKNOWN, fall.getOnsetUnixMillis(), evidence)
                    .setSeries(fall.getSeries())
                    .setBeforeBytesPerSecond(worst.expected())
                    .setAfterBytesPerSecond(worst.level())),
        List.of(fall));
  }
}
