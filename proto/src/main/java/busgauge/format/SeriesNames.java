package busgauge.format;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;

import busgauge.model.Vocabulary;
import busgauge.v1.Series;
import com.google.common.base.Ascii;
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
            Units.size(series.getSizeBytes()))
        + (series.getPeerPci().isEmpty() ? "" : " to " + series.getPeerPci());
  }

  /** Adds the series' fields, which are null for the empty series. */
  @CanIgnoreReturnValue
  public static JsonObject fill(JsonObject json, Series series) {
    return json.put("method", Vocabulary.METHOD.word(series.getMethod()))
        .put("memory_flag", Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag()))
        .put("direction", Vocabulary.DIRECTION.word(series.getDirection()))
        .put("size_bytes", series.getSizeBytes() > 0, series.getSizeBytes())
        .put("peer_pci", series.getPeerPci());
  }

  /**
   * In everyday words, such as {@code pinned downloads}. Series that differ only in size share it.
   */
  public static String plain(Series series) {
    String memory =
        switch (series.getMemoryFlag()) {
          case MEMORY_FLAG_ALLOC_HOST_PTR -> "pinned";
          case MEMORY_FLAG_NONE -> "pageable";
          case MEMORY_FLAG_HOST_NV -> "zero-copy";
          case MEMORY_FLAG_USE_HOST_PTR,
              MEMORY_FLAG_COPY_HOST_PTR,
              MEMORY_FLAG_PERSISTENT_AMD,
              MEMORY_FLAG_UNSPECIFIED,
              UNRECOGNIZED ->
              Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag());
        };
    String way =
        switch (series.getDirection()) {
          case DIRECTION_HOST_TO_DEVICE -> "uploads";
          case DIRECTION_DEVICE_TO_HOST -> "downloads";
          case DIRECTION_BIDIRECTIONAL -> "transfers both ways";
          case DIRECTION_READ -> "reads";
          case DIRECTION_WRITE -> "writes";
          case DIRECTION_DEVICE_TO_DEVICE -> "copies within the card";
          case DIRECTION_HOST_TO_HOST -> "copies within the host";
          case DIRECTION_UNSPECIFIED, UNRECOGNIZED -> "transfers";
        };
    String buffers =
        " of " + (series.getMemoryFlag() == MEMORY_FLAG_NONE ? "plain" : memory) + " buffers";
    boolean onCard = series.getDirection() == DIRECTION_DEVICE_TO_DEVICE;
    return switch (series.getMethod()) {
      case METHOD_READ_WRITE, METHOD_UNSPECIFIED, UNRECOGNIZED -> memory + " " + way;
      case METHOD_READ_WRITE_ASYNC -> "queued " + memory + " " + way;
      case METHOD_COPY -> onCard ? way : "staged " + way + buffers;
      case METHOD_MAP -> "mapped " + way + buffers;
      case METHOD_MAP_INVALIDATE -> "write-only mapped " + way + buffers;
      case METHOD_KERNEL -> "kernel " + way + buffers;
      case METHOD_IMAGE -> (onCard ? "" : memory + " ") + "image " + way;
      case METHOD_LATENCY -> "tiny " + way;
      case METHOD_OVERLAP -> way + " beside a kernel";
      case METHOD_HOST_MEMCPY -> way;
      case METHOD_ALL_CARDS -> way + " of all cards at once";
      case METHOD_PING_PONG -> way + " over the link alone";
      case METHOD_FAR_NODE -> way + " with far memory";
      case METHOD_PEER_COPY ->
          onCard ? "copies between cards" : "copies between cards both ways at once";
    };
  }

  /** The same, to begin a sentence. */
  public static String heading(Series series) {
    String plain = plain(series);
    return Ascii.toUpperCase(plain.charAt(0)) + plain.substring(1);
  }
}
