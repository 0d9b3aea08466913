package busgauge.format;

import busgauge.model.Vocabulary;
import busgauge.v1.Series;
import com.google.errorprone.annotations.CanIgnoreReturnValue;

/** How a series is named, for people and in JSON. */
public final class SeriesNames {
  private SeriesNames() {}

  /** Such as {@code read_write alloc_host_ptr host_to_device 64MiB}. */
  public static String name(Series series) {
    return String.join(
        " ",
        Vocabulary.METHOD.word(series.getMethod()),
        Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag()),
        Vocabulary.DIRECTION.word(series.getDirection()),
        Units.size(series.getSizeBytes()));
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
