package busgauge.kernels.bench;

import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;
import static busgauge.v1.PeerPath.PEER_PATH_STAGED;
import static busgauge.v1.PeerPath.PEER_PATH_UNSPECIFIED;
import static busgauge.v1.Timing.TIMING_WALL_CLOCK;

import busgauge.kernels.opencl.AmdPeerCopy;
import busgauge.kernels.opencl.Context;
import busgauge.kernels.opencl.Device;
import busgauge.kernels.opencl.HostMemory;
import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Queue;
import busgauge.probe.BufferFlags;
import busgauge.v1.PeerPath;
import busgauge.v1.Timing;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Copies between cards with AMD's extension where they have it, and else within one context. It
 * lasts until the process ends.
 */
public final class OpenClPairs implements CardPairs {
  /** {@code content} is what its source holds. */
  private record Side(
      Device device, Queue queue, Memory source, Memory destination, ByteBuffer content) {}

  private final List<Side> sides;
  private final Optional<AmdPeerCopy> amd;
  private final ByteBuffer content;

  public OpenClPairs(List<Device> devices, int sizeBytes) {
    amd =
        devices.stream().allMatch(AmdPeerCopy::offeredBy)
            ? Optional.of(new AmdPeerCopy(devices.get(0)))
            : Optional.empty();
    content = HostMemory.aligned(sizeBytes);
    sides =
        (amd.isPresent() ? devices.stream().map(Context::new).toList() : Context.shared(devices))
            .stream()
                .map(
                    context ->
                        new Side(
                            context.device(),
                            new Queue(context, 1, null),
                            buffer(context),
                            buffer(context),
                            // Only without AMD's extension is a source written again before each
                            // copy.
                            amd.isPresent() ? content : HostMemory.aligned(sizeBytes)))
                .toList();
  }

  private Memory buffer(Context context) {
    return context.buffer(BufferFlags.getDefaultInstance(), content.capacity(), () -> content);
  }

  @Override
  public void fill(int card, ByteBuffer data) {
    sides.get(card).content().put(0, data, 0, data.capacity());
    write(sides.get(card));
  }

  private void write(Side side) {
    side.queue().write(side.source(), side.content(), true);
    side.queue().releaseEvents();
  }

  @Override
  public PeerPath connect(int from, int to) {
    if (amd.isPresent()) {
      return AmdPeerCopy.direct(sides.get(from).device(), sides.get(to).device())
          ? PEER_PATH_DIRECT
          : PEER_PATH_STAGED;
    }
    return sides.get(from).device().sharesHostMemory() ? PEER_PATH_STAGED : PEER_PATH_UNSPECIFIED;
  }

  @Override
  public double copy(int from, int to) {
    return time(Map.of(from, to));
  }

  @Override
  public double exchange(int one, int other) {
    return time(Map.of(one, other, other, one));
  }

  /** Makes a copy from each key to its value, all at once. */
  private double time(Map<Integer, Integer> copies) {
    if (amd.isEmpty()) {
      // A driver keeps a copy of the source where it was last used, unless the sender has written
      // it since.
      copies.forEach(
          (from, to) -> {
            write(sides.get(from));
            sides.get(to).queue().releaseEvents();
          });
    }
    return Trial.time(
        () -> {
          List<Queue> queues = new ArrayList<>();
          copies.forEach((from, to) -> queues.add(enqueue(sides.get(from), sides.get(to))));
          queues.forEach(Queue::finish);
        });
  }

  private Queue enqueue(Side sender, Side receiver) {
    Queue queue = amd.isPresent() ? sender.queue() : receiver.queue();
    amd.ifPresentOrElse(
        direct -> direct.enqueue(queue, sender.source(), receiver.destination()),
        () -> queue.copy(sender.source(), receiver.destination()));
    queue.flush();
    return queue;
  }

  @Override
  public void read(int card, ByteBuffer into) {
    sides.get(card).queue().read(sides.get(card).destination(), into, true);
  }

  @Override
  public Timing timing() {
    return TIMING_WALL_CLOCK;
  }
}
