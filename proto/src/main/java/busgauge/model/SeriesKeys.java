package busgauge.model;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_FAR_NODE;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.Method.METHOD_READ_WRITE;

import busgauge.v1.Direction;
import busgauge.v1.MemoryFlag;
import busgauge.v1.Method;
import busgauge.v1.Series;

/**
 * Makes and classifies the keys of series. The key is the whole {@link Series} message, including
 * any field that a later release adds.
 */
public final class SeriesKeys {
  private SeriesKeys() {}

  public static Series of(Method method, MemoryFlag flag, Direction direction, long sizeBytes) {
    return Series.newBuilder()
        .setMethod(method)
        .setMemoryFlag(flag)
        .setDirection(direction)
        .setSizeBytes(sizeBytes)
        .build();
  }

  /** Whether it has a method, a memory flag, a direction and a size, of this release or a later. */
  public static boolean complete(Series series) {
    return series.getMethodValue() > 0
        && series.getMemoryFlagValue() > 0
        && series.getDirectionValue() > 0
        && series.getSizeBytes() > 0;
  }

  /** False for one from a later release, which is stored but neither judged nor shown. */
  public static boolean known(Series series) {
    return Vocabulary.METHOD.knows(series.getMethod())
        && Vocabulary.MEMORY_FLAG.knows(series.getMemoryFlag())
        && Vocabulary.DIRECTION.knows(series.getDirection())
        && series.getUnknownFields().isEmpty();
  }

  /** A blocking transfer of pinned memory: the steadiest figure, and the headline one. */
  public static boolean isPinned(Series series) {
    return series.getMethod() == METHOD_READ_WRITE
        && series.getMemoryFlag() == MEMORY_FLAG_ALLOC_HOST_PTR;
  }

  public static Series peerCopy(String peerPci, long sizeBytes, boolean bothWays) {
    return of(
            METHOD_PEER_COPY,
            MEMORY_FLAG_NONE,
            bothWays ? Direction.DIRECTION_BIDIRECTIONAL : DIRECTION_DEVICE_TO_DEVICE,
            sizeBytes)
        .toBuilder()
        .setPeerPci(peerPci)
        .build();
  }

  /** Its figure is about several cards, and so is not judged as one card's. */
  public static boolean ofSeveralCards(Series series) {
    return series.getMethod() == METHOD_ALL_CARDS || series.getMethod() == METHOD_PEER_COPY;
  }

  /** It is measured only when the whole machine is, which is about daily. */
  public static boolean ofWholeMachine(Series series) {
    return ofSeveralCards(series) || series.getMethod() == METHOD_FAR_NODE;
  }
}
