package busgauge.agent.measure;

import static busgauge.v1.Direction.DIRECTION_BIDIRECTIONAL;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_READ;
import static busgauge.v1.Direction.DIRECTION_WRITE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_COPY_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_HOST_NV;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_PERSISTENT_AMD;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_USE_HOST_PTR;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_COPY;
import static busgauge.v1.Method.METHOD_FAR_NODE;
import static busgauge.v1.Method.METHOD_HOST_MEMCPY;
import static busgauge.v1.Method.METHOD_IMAGE;
import static busgauge.v1.Method.METHOD_KERNEL;
import static busgauge.v1.Method.METHOD_LATENCY;
import static busgauge.v1.Method.METHOD_MAP;
import static busgauge.v1.Method.METHOD_MAP_INVALIDATE;
import static busgauge.v1.Method.METHOD_OVERLAP;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.Method.METHOD_PING_PONG;
import static busgauge.v1.Method.METHOD_READ_WRITE;
import static busgauge.v1.Method.METHOD_READ_WRITE_ASYNC;
import static busgauge.v1.Method.METHOD_UNSPECIFIED;

import busgauge.format.Units;
import busgauge.model.SeriesKeys;
import busgauge.v1.Direction;
import busgauge.v1.MemoryFlag;
import busgauge.v1.Method;
import busgauge.v1.Series;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Which series a run measures. */
public enum Profile {
  QUICK,
  STANDARD,
  FULL;

  /** Small enough that the time is all overhead. */
  private static final long LATENCY_BYTES = 4;

  /** The steadiest sizes that were found; see docs/performance.md. */
  private static final long PING_PONG_DOWN_BYTES = 512 * Units.KIB;

  private static final long PING_PONG_UP_BYTES = 2 * Units.MIB;

  private static final Direction UP = DIRECTION_HOST_TO_DEVICE;
  private static final Direction DOWN = DIRECTION_DEVICE_TO_HOST;
  private static final MemoryFlag NONE = MEMORY_FLAG_NONE;
  private static final MemoryFlag ALLOC = MEMORY_FLAG_ALLOC_HOST_PTR;
  private static final MemoryFlag USE = MEMORY_FLAG_USE_HOST_PTR;
  private static final MemoryFlag COPY = MEMORY_FLAG_COPY_HOST_PTR;
  private static final MemoryFlag AMD = MEMORY_FLAG_PERSISTENT_AMD;
  private static final MemoryFlag NV = MEMORY_FLAG_HOST_NV;

  /** The series of each flag and direction, in the given profile and every larger one. */
  private record Row(
      Profile from, Method method, List<MemoryFlag> flags, List<Direction> directions) {}

  /** Pinned transfers come first: they are the yardstick for the rest. */
  private static final List<Row> TABLE =
      List.of(
          new Row(QUICK, METHOD_READ_WRITE, List.of(ALLOC), List.of(UP, DOWN)),
          new Row(STANDARD, METHOD_PING_PONG, List.of(ALLOC), List.of(UP, DOWN)),
          new Row(STANDARD, METHOD_READ_WRITE, List.of(NONE, USE), List.of(UP, DOWN)),
          new Row(
              STANDARD, METHOD_READ_WRITE_ASYNC, List.of(ALLOC), List.of(DIRECTION_BIDIRECTIONAL)),
          new Row(
              FULL,
              METHOD_READ_WRITE_ASYNC,
              List.of(ALLOC, NONE),
              List.of(UP, DOWN, DIRECTION_BIDIRECTIONAL)),
          new Row(STANDARD, METHOD_MAP, List.of(NONE, ALLOC, USE), List.of(UP, DOWN)),
          new Row(STANDARD, METHOD_MAP, List.of(COPY), List.of(DOWN)),
          new Row(FULL, METHOD_MAP, List.of(COPY, AMD, NV), List.of(UP, DOWN)),
          new Row(STANDARD, METHOD_MAP_INVALIDATE, List.of(NONE, ALLOC, USE), List.of(UP)),
          new Row(FULL, METHOD_MAP_INVALIDATE, List.of(COPY, AMD, NV), List.of(UP)),
          new Row(STANDARD, METHOD_COPY, List.of(NONE), List.of(DIRECTION_DEVICE_TO_DEVICE)),
          new Row(FULL, METHOD_COPY, List.of(ALLOC, USE, NV), List.of(UP, DOWN)),
          new Row(STANDARD, METHOD_KERNEL, List.of(NV), List.of(DIRECTION_READ, DIRECTION_WRITE)),
          new Row(STANDARD, METHOD_KERNEL, List.of(ALLOC, AMD), List.of(DIRECTION_READ)),
          new Row(
              FULL,
              METHOD_KERNEL,
              List.of(NONE, ALLOC, USE, COPY, AMD),
              List.of(DIRECTION_READ, DIRECTION_WRITE)),
          new Row(FULL, METHOD_IMAGE, List.of(ALLOC, NONE), List.of(UP, DOWN)),
          new Row(FULL, METHOD_IMAGE, List.of(NONE), List.of(DIRECTION_DEVICE_TO_DEVICE)),
          new Row(FULL, METHOD_OVERLAP, List.of(ALLOC), List.of(UP, DOWN)),
          new Row(STANDARD, METHOD_HOST_MEMCPY, List.of(NONE), List.of(DIRECTION_HOST_TO_HOST)),
          new Row(STANDARD, METHOD_LATENCY, List.of(ALLOC), List.of(UP)),
          new Row(FULL, METHOD_LATENCY, List.of(ALLOC), List.of(DOWN)));

  /** What one card measures on its own, size by size. */
  public List<Series> series(List<Long> sizes) {
    List<Series> all = new ArrayList<>();
    for (long size : sizes) {
      int first = all.size();
      for (Row row : TABLE) {
        if (row.from().compareTo(this) <= 0) {
          add(row, size, all);
        }
      }
      all.subList(first, all.size()).sort(Comparator.comparingInt(Profile::turn));
    }
    return all;
  }

  private static void add(Row row, long size, List<Series> all) {
    for (MemoryFlag flag : row.flags()) {
      for (Direction direction : row.directions()) {
        Series series =
            SeriesKeys.of(row.method(), flag, direction, sizeOf(row.method(), direction, size));
        if (!all.contains(series)) {
          all.add(series);
        }
      }
    }
  }

  /** Series that use a buffer of one flag take turns together, so that it is made only once. */
  private static int turn(Series series) {
    return switch (series.getMethod()) {
      case METHOD_MAP, METHOD_MAP_INVALIDATE, METHOD_KERNEL, METHOD_COPY ->
          series.getMemoryFlagValue();
      case METHOD_LATENCY -> Integer.MAX_VALUE;
      case METHOD_READ_WRITE,
          METHOD_READ_WRITE_ASYNC,
          METHOD_IMAGE,
          METHOD_OVERLAP,
          METHOD_HOST_MEMCPY,
          METHOD_ALL_CARDS,
          METHOD_FAR_NODE,
          METHOD_PEER_COPY,
          METHOD_PING_PONG,
          METHOD_UNSPECIFIED,
          UNRECOGNIZED ->
          0;
    };
  }

  /** Two methods have sizes of their own, whatever size was asked for. */
  private static long sizeOf(Method method, Direction direction, long asked) {
    if (method == METHOD_PING_PONG) {
      return direction == UP ? PING_PONG_UP_BYTES : PING_PONG_DOWN_BYTES;
    }
    return method == METHOD_LATENCY ? LATENCY_BYTES : asked;
  }
}
