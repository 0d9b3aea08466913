package busgauge.kernels.bench;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;

import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Resource;
import busgauge.kernels.opencl.Scope;
import busgauge.v1.MemoryFlag;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The buffers that the measurements of one size share, because pinning takes longer than timing.
 */
final class BufferCache implements Resource {
  private final Scope scope = new Scope();
  private final CardSession session;
  private final int sizeBytes;
  private final List<Memory> onCard = new ArrayList<>();
  private final Map<MemoryFlag, ByteBuffer> onHost = new EnumMap<>(MemoryFlag.class);

  private @Nullable Memory flagged;
  private MemoryFlag lastFlag = MEMORY_FLAG_NONE;

  BufferCache(CardSession session, int sizeBytes) {
    this.session = session;
    this.sizeBytes = sizeBytes;
  }

  int sizeBytes() {
    return sizeBytes;
  }

  /** The first or second plain buffer. */
  Memory onCard(int index) {
    while (onCard.size() <= index) {
      onCard.add(scope.own(session.buffer(MEMORY_FLAG_NONE, sizeBytes)));
    }
    return onCard.get(index);
  }

  /** Only the latest is kept. Any host memory behind it is this cache's pageable memory. */
  Memory flagged(MemoryFlag flag) {
    if (flagged == null || flag != lastFlag) {
      dropFlagged();
      flagged =
          session
              .context()
              .buffer(CardSession.flags(flag), sizeBytes, () -> onHost(MEMORY_FLAG_NONE));
      lastFlag = flag;
    }
    return flagged;
  }

  /** Pageable memory is not pageable while a USE_HOST_PTR buffer has it pinned. */
  void dropFlagged() {
    if (flagged != null) {
      session.releaseEvents();
      flagged.close();
      flagged = null;
    }
  }

  ByteBuffer onHost(MemoryFlag flag) {
    return onHost.computeIfAbsent(flag, unused -> session.hostMemory(flag, sizeBytes, scope));
  }

  @Override
  public void close() {
    dropFlagged();
    scope.close();
  }
}
