package busgauge.agent.explore;

import static busgauge.probe.Access.ACCESS_READ_ONLY;
import static busgauge.probe.Access.ACCESS_WRITE_ONLY;
import static busgauge.probe.Way.WAY_COPY;
import static busgauge.probe.Way.WAY_MAP;
import static busgauge.probe.Way.WAY_MAP_INVALIDATE;
import static busgauge.probe.Way.WAY_PREPINNED;
import static busgauge.probe.Way.WAY_READ_WRITE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_HOST_NV;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_PERSISTENT_AMD;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_USE_HOST_PTR;

import busgauge.probe.BufferFlags;
import busgauge.probe.Recipe;
import busgauge.probe.Way;
import busgauge.v1.MemoryFlag;
import java.util.List;

/** One way to upload, compute and download, with the calls that a program would make. */
public record Approach(String name, Way way, MemoryFlag input, MemoryFlag output, String calls) {
  private static final String MAP_CALLS =
      "write the input between clEnqueueMapBuffer(CL_MAP_WRITE_INVALIDATE_REGION) and unmap, and"
          + " read the output through clEnqueueMapBuffer(CL_MAP_READ)";

  /** Every one that {@code advise} tries. */
  public static final List<Approach> ALL =
      List.of(
          new Approach(
              "pageable read/write",
              WAY_READ_WRITE,
              MEMORY_FLAG_NONE,
              MEMORY_FLAG_NONE,
              "create plain buffers; call clEnqueueWriteBuffer and clEnqueueReadBuffer on ordinary"
                  + " page-aligned memory"),
          new Approach(
              "pinned read/write",
              WAY_PREPINNED,
              MEMORY_FLAG_NONE,
              MEMORY_FLAG_NONE,
              "create plain buffers, and one with CL_MEM_ALLOC_HOST_PTR that you map once and keep"
                  + " your data in; pass its pointer to clEnqueueWriteBuffer and"
                  + " clEnqueueReadBuffer"),
          new Approach(
              "staged copy",
              WAY_COPY,
              MEMORY_FLAG_NONE,
              MEMORY_FLAG_NONE,
              "create plain buffers and a CL_MEM_ALLOC_HOST_PTR staging buffer; map that to reach"
                  + " the data, and move it with clEnqueueCopyBuffer"),
          new Approach(
              "map without invalidating",
              WAY_MAP,
              MEMORY_FLAG_NONE,
              MEMORY_FLAG_NONE,
              "create plain buffers; map the input with CL_MAP_WRITE and the output with"
                  + " CL_MAP_READ"),
          mapped("map", MEMORY_FLAG_NONE, MEMORY_FLAG_NONE, "create plain buffers"),
          mapped(
              "map alloc_host_ptr",
              MEMORY_FLAG_ALLOC_HOST_PTR,
              MEMORY_FLAG_ALLOC_HOST_PTR,
              "create both buffers with CL_MEM_ALLOC_HOST_PTR"),
          mapped(
              "map use_host_ptr",
              MEMORY_FLAG_USE_HOST_PTR,
              MEMORY_FLAG_USE_HOST_PTR,
              "create both buffers with CL_MEM_USE_HOST_PTR on page-aligned memory"),
          mapped(
              "map host_nv",
              MEMORY_FLAG_HOST_NV,
              MEMORY_FLAG_HOST_NV,
              "create both buffers with clCreateBufferNV and CL_MEM_LOCATION_HOST_NV"),
          mapped(
              "map persistent_amd",
              MEMORY_FLAG_PERSISTENT_AMD,
              MEMORY_FLAG_ALLOC_HOST_PTR,
              "create the input with CL_MEM_USE_PERSISTENT_MEM_AMD and the output with"
                  + " CL_MEM_ALLOC_HOST_PTR"));

  private static Approach mapped(String name, MemoryFlag input, MemoryFlag output, String create) {
    return new Approach(name, WAY_MAP_INVALIDATE, input, output, create + "; " + MAP_CALLS);
  }

  public Recipe recipe(long sizeBytes, int kernelPasses) {
    return Recipe.newBuilder()
        .setWay(way)
        .setSizeBytes(sizeBytes)
        .setKernelPasses(kernelPasses)
        .setInput(BufferFlags.newBuilder().addMemory(input).addAccess(ACCESS_READ_ONLY))
        .setOutput(BufferFlags.newBuilder().addMemory(output).addAccess(ACCESS_WRITE_ONLY))
        .build();
  }
}
