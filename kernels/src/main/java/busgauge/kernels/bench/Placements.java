package busgauge.kernels.bench;

import static busgauge.probe.Access.ACCESS_HOST_NO_ACCESS;
import static busgauge.probe.Access.ACCESS_HOST_WRITE_ONLY;
import static busgauge.probe.Access.ACCESS_READ_ONLY;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_HOST_NV;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_USE_HOST_PTR;
import static busgauge.v1.Placement.PLACEMENT_UNIFIED;
import static busgauge.v1.Placement.PLACEMENT_UNKNOWN;
import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;
import static org.jocl.CL.CL_MAP_WRITE_INVALIDATE_REGION;

import busgauge.kernels.opencl.Event;
import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Scope;
import busgauge.probe.Access;
import busgauge.probe.Behaviour;
import busgauge.probe.BufferFlags;
import busgauge.probe.ObserveBuffer;
import busgauge.v1.MemoryFlag;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** Watches buffers to learn where they live and whether mapping them moves anything. */
public final class Placements {
  private static final int WITNESS_BYTES = 16 << 20;
  private static final Set<MemoryFlag> HOST_FLAGS =
      EnumSet.of(MEMORY_FLAG_ALLOC_HOST_PTR, MEMORY_FLAG_USE_HOST_PTR, MEMORY_FLAG_HOST_NV);

  private final CardSession session;
  private final Map<List<MemoryFlag>, Behaviour> witnesses = new HashMap<>();
  private double linkBytesPerSecond;

  Placements(CardSession session) {
    this.session = session;
  }

  /** Takes a pinned transfer's rate as the yardstick, which spares measuring one. */
  void sawLinkRate(double bytesPerSecond) {
    linkBytesPerSecond = Math.max(linkBytesPerSecond, bytesPerSecond);
  }

  /**
   * The buffers are new and alone on the card, since a driver places them by what else it holds.
   */
  public Behaviour observe(ObserveBuffer request) {
    linkRate();
    var unused = session.eventsTrusted(0);
    session.dropBuffers();
    int sizeBytes = (int) request.getSizeBytes();
    try (Scope scope = new Scope()) {
      if (request.hasBeside()) {
        Memory beside = scope.own(session.buffer(request.getBeside(), sizeBytes));
        watch(beside, request.getBeside());
      }
      return watch(scope.own(session.buffer(request.getFlags(), sizeBytes)), request.getFlags());
    }
  }

  /** Overwrites the buffer. One too small to tell is judged by a larger one with the same flags. */
  Behaviour of(Memory buffer, BufferFlags flags) {
    if (buffer.sizeBytes() >= PlacementRule.SMALLEST_TELLING_BYTES) {
      return watch(buffer, flags);
    }
    Behaviour witness =
        witnesses.computeIfAbsent(
            flags.getMemoryList(),
            memory -> {
              BufferFlags alike = BufferFlags.newBuilder().addAllMemory(memory).build();
              try (Memory larger = session.buffer(alike, WITNESS_BYTES)) {
                return watch(larger, alike);
              }
            });
    // A driver may place small buffers elsewhere, unless there is only one place.
    return witness.getPlacement() == PLACEMENT_UNIFIED
        ? witness
        : witness.toBuilder().setPlacement(PLACEMENT_UNKNOWN).build();
  }

  /** Whether this many bytes can have crossed the link in that time. */
  boolean couldHaveMoved(long bytes, double seconds) {
    return !PlacementRule.beyondTheLink(bytes / seconds, linkRate());
  }

  @CanIgnoreReturnValue
  private Behaviour watch(Memory buffer, BufferFlags flags) {
    List<Access> access = flags.getAccessList();
    Pattern pattern = session.freshPattern();
    DoubleSupplier kernel;
    if (access.contains(ACCESS_READ_ONLY)) {
      ByteBuffer region = session.queue().map(buffer, CL_MAP_WRITE_INVALIDATE_REGION);
      pattern.fill(region);
      session.queue().unmap(buffer, region);
      kernel = () -> seconds(() -> session.kernels().check(buffer, pattern));
    } else {
      kernel = () -> seconds(() -> session.kernels().fill(buffer, pattern));
    }
    double kernelRate = buffer.sizeBytes() / Sampler.best(session, kernel);
    session.kernels().verifyChecks();
    Behaviour.Builder behaviour = Behaviour.newBuilder().setKernelBytesPerSecond(kernelRate);
    if (access.contains(ACCESS_HOST_NO_ACCESS)) {
      return behaviour.setPlacement(PLACEMENT_UNKNOWN).build();
    }
    boolean writing = access.contains(ACCESS_READ_ONLY) || access.contains(ACCESS_HOST_WRITE_ONLY);
    double mapRate =
        buffer.sizeBytes()
            / Sampler.best(
                session,
                () -> {
                  if (!writing) {
                    double unused = kernel.getAsDouble();
                  }
                  return Trial.time(
                      () ->
                          session
                              .queue()
                              .unmap(
                                  buffer,
                                  session
                                      .queue()
                                      .map(buffer, writing ? CL_MAP_WRITE : CL_MAP_READ)));
                });
    if (!PlacementRule.beyondTheLink(mapRate, linkRate())) {
      behaviour.setMapBytesPerSecond(mapRate);
    }
    boolean askedForHost = !Collections.disjoint(flags.getMemoryList(), HOST_FLAGS);
    return behaviour
        .setPlacement(
            PlacementRule.infer(
                session.context().device().sharesHostMemory(),
                askedForHost,
                linkRate(),
                mapRate,
                kernelRate))
        .build();
  }

  private double seconds(Supplier<Event> command) {
    long start = System.nanoTime();
    Event event = command.get();
    session.queue().finish();
    return session.eventsTrusted(0)
        ? session.queue().seconds(event)
        : (System.nanoTime() - start) / 1e9;
  }

  private double linkRate() {
    if (linkBytesPerSecond == 0) {
      try (Scope scope = new Scope()) {
        ByteBuffer pinned = session.hostMemory(MEMORY_FLAG_ALLOC_HOST_PTR, WITNESS_BYTES, scope);
        Memory card = scope.own(session.buffer(MEMORY_FLAG_NONE, WITNESS_BYTES));
        session.kernels().fill(card, session.freshPattern());
        sawLinkRate(
            WITNESS_BYTES
                / Sampler.best(
                    session, () -> Trial.time(() -> session.queue().read(card, pinned, true))));
      }
    }
    return linkBytesPerSecond;
  }
}
