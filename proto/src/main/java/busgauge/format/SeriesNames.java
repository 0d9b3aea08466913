package busgauge.format;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.Method.METHOD_READ_WRITE;

import busgauge.model.Vocabulary;
import busgauge.v1.Direction;
import busgauge.v1.MemoryFlag;
import busgauge.v1.Method;
import busgauge.v1.Series;
import com.google.errorprone.annotations.CanIgnoreReturnValue;

/** Makes and names series. */
public final class SeriesNames {
  private SeriesNames() {}

  public static Series series(Method method, MemoryFlag flag, Direction direction, long sizeBytes) {
    return Series.newBuilder()
        .setMethod(method)
        .setMemoryFlag(flag)
        .setDirection(direction)
        .setSizeBytes(sizeBytes)
        .build();
  }

  /** Such as {@code read_write alloc_host_ptr host_to_device 64MiB}. */
  public static String name(Series series) {
    return String.join(
        " ",
        Vocabulary.METHOD.word(series.getMethod()),
        Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag()),
        Vocabulary.DIRECTION.word(series.getDirection()),
        Units.size(series.getSizeBytes()));
  }

  /** False for one from a later release, which is stored but neither judged nor shown. */
  public static boolean known(Series series) {
    return Vocabulary.METHOD.knows(series.getMethod())
        && Vocabulary.MEMORY_FLAG.knows(series.getMemoryFlag())
        && Vocabulary.DIRECTION.knows(series.getDirection());
  }

  /** A blocking transfer of pinned memory: the steadiest figure, and the headline one. */
  public static boolean isPinned(Series series) {
    return series.getMethod() == METHOD_READ_WRITE
        && series.getMemoryFlag() == MEMORY_FLAG_ALLOC_HOST_PTR;
  }

  /** Adds the series' fields, which are null for the empty series. */
  @CanIgnoreReturnValue
  public static JsonObject fill(JsonObject json, Series series) {
    return json.put("method", Vocabulary.METHOD.word(series.getMethod()))
        .put("memory_flag", Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag()))
        .put("direction", Vocabulary.DIRECTION.word(series.getDirection()))
        .put("size_bytes", series.getSizeBytes() > 0, series.getSizeBytes());
  }
}
