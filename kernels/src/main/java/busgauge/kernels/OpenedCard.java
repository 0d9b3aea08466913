package busgauge.kernels;

import static java.util.Objects.requireNonNull;

import busgauge.kernels.bench.Bench;
import busgauge.kernels.bench.CardSession;
import busgauge.kernels.bench.PageableReserve;
import busgauge.kernels.host.HostFacts;
import busgauge.kernels.host.Numa;
import busgauge.kernels.host.PciPath;
import busgauge.kernels.host.XgmiLinks;
import busgauge.kernels.nvidia.NvLinks;
import busgauge.kernels.nvidia.NvmlCard;
import busgauge.kernels.nvidia.OtherCardTraffic;
import busgauge.kernels.opencl.Device;
import busgauge.kernels.opencl.Queue;
import busgauge.probe.Facts;
import busgauge.probe.TracedCommand;
import busgauge.v1.Card;
import busgauge.v1.Conditions;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Link;
import com.google.common.util.concurrent.Futures;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one card that a probe opens, and the facts around it. */
final class OpenedCard {
  private static final int AMD = 0x1002;

  private final HostFacts host;
  private final Optional<NvmlCard> nvml;
  private final Optional<OtherCardTraffic> traffic;
  private final CardSession session;
  private final Bench bench;
  private final PciPath path;
  private final ErrorTotals errorsAtStart;
  private final Facts facts;

  OpenedCard(
      Device device,
      HostFacts host,
      Optional<NvmlCard> nvml,
      int pageableBytes,
      @Nullable Consumer<TracedCommand> tracer) {
    this.host = host;
    this.nvml = nvml;
    Card card = host.complete(device.card());
    // First, so that the driver's threads and pinned pages land on that node too.
    Numa.bind(host.sysfs(), card);
    path = PciPath.to(host.sysfs(), card.getPci());
    errorsAtStart = path.errors();
    // Opening the card takes longest, so the rest is read meanwhile.
    FutureTask<Facts> reading =
        new FutureTask<>(
            () -> {
              // This reading of the idle link is not used. It loads the code that reads it under
              // load.
              var unused = path.link();
              return Facts.newBuilder()
                  .setCard(
                      nvml.map(managed -> managed.complete(card)).orElse(card).toBuilder()
                          .setRuntime(
                              card.getVendorId() == AMD
                                  ? (card.getRuntime() + " " + HostFacts.rocmRelease()).strip()
                                  : card.getRuntime()))
                  .setHasFarNode(Numa.farthest(host.sysfs(), card).isPresent())
                  .setMachine(host.machine(card.getPci()))
                  .setMethodVersion(Bench.METHOD_VERSION)
                  .build();
            });
    new Thread(reading, "facts").start();
    session =
        new CardSession(
            device,
            (context, number) -> new Queue(context, number, tracer),
            new PageableReserve(pageableBytes));
    bench = new Bench(session);
    traffic = nvml.map(OtherCardTraffic::new);
    facts = requireNonNull(Futures.getUnchecked(reading));
  }

  /**
   * Adds what the AER counters cannot tell: the boot that they belong to, and the card's replays.
   */
  static ErrorTotals complete(ErrorTotals aer, HostFacts host, Optional<NvmlCard> nvml) {
    ErrorTotals.Builder totals = aer.toBuilder().setBootId(host.bootId());
    nvml.ifPresent(card -> card.replays().ifPresent(totals::setReplays));
    return totals.build();
  }

  Bench bench() {
    return bench;
  }

  Facts facts() {
    return facts;
  }

  Facts factsUnderLoad() {
    Facts.Builder loaded = facts.toBuilder();
    // The link of a GPU that shares the host's memory carries none of its data.
    if (path.exists() && !session.context().device().sharesHostMemory()) {
      Link link = bench.underLoad(() -> path.linkSince(errorsAtStart));
      loaded.setLink(link.toBuilder().setTotals(complete(link.getTotals(), host, nvml)));
    }
    nvml.filter(card -> card.nvml().cards().size() > 1)
        .ifPresent(card -> loaded.mergeLink(NvLinks.read(card)));
    Conditions.Builder conditions = loaded.getConditionsBuilder();
    nvml.ifPresent(card -> conditions.mergeFrom(card.conditions()));
    traffic.ifPresent(others -> others.count().ifPresent(conditions::setOtherCardsActive));
    if (facts.getCard().getVendorId() == AMD && path.exists()) {
      loaded.mergeLink(new XgmiLinks(host.sysfs()).read(facts.getCard().getPci()));
      conditions.setOtherCardsActive(host.otherAmdCardsWorking(facts.getCard().getPci()));
    }
    return loaded.setPeakBufferBytes(session.context().peakBytes()).build();
  }

  /** Hands the tracer every command so far. */
  void settle() {
    session.releaseEvents();
  }
}
