package busgauge.kernels;

import busgauge.kernels.bench.Bench;
import busgauge.kernels.bench.CardSession;
import busgauge.kernels.host.HostFacts;
import busgauge.kernels.host.Numa;
import busgauge.kernels.host.PciPath;
import busgauge.kernels.opencl.Device;
import busgauge.kernels.opencl.Queue;
import busgauge.probe.Facts;
import busgauge.probe.TracedCommand;
import busgauge.v1.Card;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one card that a probe opens, and the facts around it. */
final class OpenedCard {
  private final CardSession session;
  private final Bench bench;
  private final PciPath path;
  private final PciPath.Errors errorsAtStart;
  private final Facts facts;

  OpenedCard(Device device, HostFacts host, @Nullable Consumer<TracedCommand> tracer) {
    Card card = host.complete(device.card());
    // First, so that the driver's threads and pinned pages land on that node too.
    Numa.bind(host.sysfs(), card);
    path = PciPath.to(host.sysfs(), card.getPci());
    errorsAtStart = path.errors();
    session = new CardSession(device, (context, number) -> new Queue(context, number, tracer));
    bench = new Bench(session);
    facts =
        Facts.newBuilder()
            .setCard(card)
            .setMachine(host.machine(card.getPci()))
            .setMethodVersion(Bench.METHOD_VERSION)
            .build();
  }

  Bench bench() {
    return bench;
  }

  Facts facts() {
    return facts;
  }

  Facts factsUnderLoad() {
    Facts.Builder loaded = facts.toBuilder();
    if (path.exists()) {
      loaded.setLink(bench.underLoad(() -> path.linkSince(errorsAtStart)));
    }
    return loaded.setPeakBufferBytes(session.context().peakBytes()).build();
  }

  /** Hands the tracer every command so far. */
  void settle() {
    session.releaseEvents();
  }
}
