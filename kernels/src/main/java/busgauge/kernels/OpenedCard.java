package busgauge.kernels;

import static java.util.Objects.requireNonNull;

import busgauge.kernels.bench.Bench;
import busgauge.kernels.bench.CardSession;
import busgauge.kernels.bench.PageableReserve;
import busgauge.kernels.host.HostFacts;
import busgauge.kernels.host.Numa;
import busgauge.kernels.nvidia.NvmlCard;
import busgauge.kernels.nvidia.OtherCardTraffic;
import busgauge.kernels.opencl.Device;
import busgauge.kernels.opencl.Queue;
import busgauge.probe.Facts;
import busgauge.probe.OpenCard;
import busgauge.probe.TracedCommand;
import busgauge.v1.ErrorTotals;
import com.google.common.util.concurrent.Futures;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one card that a probe opens. */
final class OpenedCard {
  private final CardFacts around;
  private final Optional<OtherCardTraffic> traffic;
  private final CardSession session;
  private final Bench bench;
  private final ErrorTotals errorsAtStart;
  private final Facts facts;

  OpenedCard(
      Device device,
      HostFacts host,
      Optional<NvmlCard> nvml,
      OpenCard asked,
      @Nullable Consumer<TracedCommand> tracer) {
    CardFacts found = CardFacts.of(host, device.card(), nvml);
    around = found;
    // First, so that the driver's threads and pinned pages land on that node too.
    Numa.bind(host.sysfs(), found.card());
    errorsAtStart = found.path().errors();
    // Opening the card takes longest, so the rest is read meanwhile.
    FutureTask<Facts> reading =
        new FutureTask<>(
            () -> {
              // This reading of the idle link is not used. It loads the code that reads it under
              // load.
              var unused = found.path().link();
              return found.steady();
            });
    new Thread(reading, "facts").start();
    session =
        new CardSession(
            device,
            (context, number) -> new Queue(context, number, tracer),
            new PageableReserve((int) asked.getPageableBytes()),
            asked.getBesideJob());
    bench = new Bench(session);
    traffic = nvml.map(OtherCardTraffic::new);
    facts = requireNonNull(Futures.getUnchecked(reading));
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
    if (around.path().exists() && !session.context().device().sharesHostMemory()) {
      loaded.setLink(bench.underLoad(() -> around.path().linkSince(errorsAtStart)));
    }
    traffic.ifPresent(
        others -> others.count().ifPresent(loaded.getConditionsBuilder()::setOtherCardsActive));
    return around.withReadings(loaded).setPeakBufferBytes(session.context().peakBytes()).build();
  }

  /** Hands the tracer every command so far. */
  void settle() {
    session.releaseEvents();
  }
}
