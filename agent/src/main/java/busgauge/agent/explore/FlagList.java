package busgauge.agent.explore;

import static busgauge.probe.Access.ACCESS_READ_ONLY;
import static busgauge.probe.Access.ACCESS_READ_WRITE;
import static busgauge.probe.Access.ACCESS_WRITE_ONLY;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_COPY_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_PERSISTENT_AMD;
import static java.util.stream.Collectors.joining;

import busgauge.model.Vocabulary;
import busgauge.probe.Access;
import busgauge.probe.BufferFlags;
import busgauge.v1.MemoryFlag;
import com.google.common.base.Splitter;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a buffer's flags as a user lists them, and refuses what OpenCL would. */
public final class FlagList {
  private static final Vocabulary<Access> ACCESS = new Vocabulary<>(Access.values());
  private static final Set<Access> BY_KERNEL =
      EnumSet.of(ACCESS_READ_WRITE, ACCESS_READ_ONLY, ACCESS_WRITE_ONLY);

  private FlagList() {}

  /** Reads {@code read_only,alloc_host_ptr}, or the same as C: {@code CL_MEM_READ_ONLY|...}. */
  public static BufferFlags parse(String text) {
    Set<MemoryFlag> memory = EnumSet.noneOf(MemoryFlag.class);
    Set<Access> access = EnumSet.noneOf(Access.class);
    for (String typed : Splitter.onPattern("[,|+]").trimResults().split(text)) {
      String word = typed.replaceFirst("(?i)^CL_MEM_", "");
      Vocabulary.MEMORY_FLAG
          .find(word)
          .ifPresentOrElse(
              memory::add,
              () ->
                  access.add(
                      ACCESS
                          .find(word)
                          .orElseThrow(
                              () ->
                                  new IllegalArgumentException(
                                      "'"
                                          + typed
                                          + "' is not one of "
                                          + Vocabulary.MEMORY_FLAG
                                          + ", "
                                          + ACCESS))));
    }
    memory.remove(MEMORY_FLAG_NONE);
    boolean combinable =
        memory.size() == 2
            && memory.contains(MEMORY_FLAG_COPY_HOST_PTR)
            && (memory.contains(MEMORY_FLAG_ALLOC_HOST_PTR)
                || memory.contains(MEMORY_FLAG_PERSISTENT_AMD));
    long byKernel = access.stream().filter(BY_KERNEL::contains).count();
    if ((memory.size() > 1 && !combinable) || byKernel > 1 || access.size() - byKernel > 1) {
      throw new IllegalArgumentException("the flags '" + text + "' exclude each other");
    }
    return BufferFlags.newBuilder().addAllMemory(memory).addAllAccess(access).build();
  }

  public static String describe(BufferFlags flags) {
    String words =
        Stream.concat(
                flags.getAccessList().stream().map(ACCESS::word),
                flags.getMemoryList().stream().map(Vocabulary.MEMORY_FLAG::word))
            .collect(joining(","));
    return words.isEmpty() ? "none" : words;
  }
}
