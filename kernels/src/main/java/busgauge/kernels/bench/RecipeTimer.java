package busgauge.kernels.bench;

import static busgauge.probe.Way.WAY_COPY;
import static busgauge.probe.Way.WAY_MAP;
import static busgauge.probe.Way.WAY_PREPINNED;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;
import static org.jocl.CL.CL_MAP_WRITE_INVALIDATE_REGION;

import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Queue;
import busgauge.kernels.opencl.Scope;
import busgauge.model.Quantiles;
import busgauge.probe.Behaviour;
import busgauge.probe.Phases;
import busgauge.probe.Recipe;
import busgauge.probe.Step;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Times each step of a round in which the host writes an input, kernels read it and write an
 * output, and the host reads that. Every step ends with clFinish and is timed by the wall clock, so
 * a transfer that the driver makes unasked shows in the step that caused it.
 */
final class RecipeTimer {
  private static final int FEWEST_ROUNDS = 5;
  private static final int MOST_ROUNDS = 15;
  private static final double BUDGET_SECONDS = 0.3;

  private record StepName(String phase, String name) {}

  private final CardSession session;
  private final Queue queue;
  private final Recipe recipe;
  private final int sizeBytes;
  private final Memory input;
  private final Memory output;
  private final Consumer<Pattern> hostWrite;
  private final Consumer<Pattern> hostRead;
  private final Map<StepName, List<Double>> steps = new LinkedHashMap<>();
  private String phase = "";
  private double roundSeconds;

  private RecipeTimer(CardSession session, Recipe recipe, Scope scope) {
    this.session = session;
    this.recipe = recipe;
    queue = session.queue();
    sizeBytes = (int) recipe.getSizeBytes();
    input = scope.own(session.buffer(recipe.getInput(), sizeBytes));
    output = scope.own(session.buffer(recipe.getOutput(), sizeBytes));
    switch (recipe.getWay()) {
      case WAY_MAP, WAY_MAP_INVALIDATE -> {
        long mapFlags = recipe.getWay() == WAY_MAP ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
        hostWrite = pattern -> mapped(input, mapFlags, pattern::fill);
        hostRead = pattern -> mapped(output, CL_MAP_READ, pattern::verify);
      }
      case WAY_COPY -> {
        Memory staging = scope.own(session.buffer(MEMORY_FLAG_ALLOC_HOST_PTR, sizeBytes));
        hostWrite =
            pattern -> {
              mapped(staging, CL_MAP_WRITE_INVALIDATE_REGION, pattern::fill);
              step("copy", () -> queue.copy(staging, input));
            };
        hostRead =
            pattern -> {
              step("copy", () -> queue.copy(output, staging));
              mapped(staging, CL_MAP_READ, pattern::verify);
            };
      }
      default -> {
        ByteBuffer host =
            session.hostMemory(
                recipe.getWay() == WAY_PREPINNED ? MEMORY_FLAG_ALLOC_HOST_PTR : MEMORY_FLAG_NONE,
                sizeBytes,
                scope);
        hostWrite =
            pattern -> {
              step("host_access", () -> pattern.fill(host));
              step("write", () -> queue.write(input, host, true));
            };
        hostRead =
            pattern -> {
              step("read", () -> queue.read(output, host, true));
              step("host_access", () -> pattern.verify(host));
            };
      }
    }
  }

  static Phases time(CardSession session, Placements placements, Recipe recipe) {
    session.dropBuffers();
    // Compiling, and a driver's work on a kernel's first launch, are no cost of this recipe.
    try (Memory scratch = session.buffer(MEMORY_FLAG_NONE, (int) recipe.getSizeBytes())) {
      Pattern pattern = session.freshPattern();
      session.kernels().fill(scratch, pattern);
      session.kernels().verify(scratch, pattern);
    }
    try (Scope scope = new Scope()) {
      long start = System.nanoTime();
      RecipeTimer timer = new RecipeTimer(session, recipe, scope);
      double untilFirstResult = (System.nanoTime() - start) / 1e9 + timer.round();
      timer.steps.clear();
      List<Double> rounds = new ArrayList<>();
      for (double spent = 0;
          rounds.size() < FEWEST_ROUNDS || (rounds.size() < MOST_ROUNDS && spent < BUDGET_SECONDS);
          spent += timer.roundSeconds) {
        rounds.add(timer.round());
      }
      double round = Quantiles.median(rounds);
      return timer
          .report(placements)
          .setRoundSeconds(round)
          .setSetupSeconds(Math.max(0, untilFirstResult - round))
          .build();
    }
  }

  private double round() {
    Pattern in = session.freshPattern();
    Pattern out = session.freshPattern();
    roundSeconds = 0;
    phase = "host_write";
    hostWrite.accept(in);
    passes("kernel_read", () -> session.kernels().check(input, in));
    passes("kernel_write", () -> session.kernels().fill(output, out));
    phase = "host_read";
    hostRead.accept(out);
    session.kernels().verifyChecks();
    session.releaseEvents();
    return roundSeconds;
  }

  private void passes(String kernelPhase, Runnable launch) {
    phase = kernelPhase;
    step(
        "kernel",
        () -> {
          for (int pass = 0; pass < recipe.getKernelPasses(); pass++) {
            launch.run();
          }
        });
  }

  private void mapped(Memory buffer, long mapFlags, Consumer<ByteBuffer> access) {
    ByteBuffer[] region = new ByteBuffer[1];
    step("map", () -> region[0] = queue.map(buffer, mapFlags));
    try {
      step("host_access", () -> access.accept(region[0]));
    } finally {
      step("unmap", () -> queue.unmap(buffer, region[0]));
    }
  }

  private void step(String name, Runnable work) {
    double seconds =
        Trial.time(
            () -> {
              work.run();
              queue.finish();
            });
    roundSeconds += seconds;
    steps.computeIfAbsent(new StepName(phase, name), unused -> new ArrayList<>()).add(seconds);
  }

  private Phases.Builder report(Placements placements) {
    Behaviour in = placements.of(input, recipe.getInput());
    Behaviour out = placements.of(output, recipe.getOutput());
    Phases.Builder phases =
        Phases.newBuilder()
            .setInputPlacement(in.getPlacement())
            .setOutputPlacement(out.getPlacement());
    steps.forEach(
        (step, samples) -> {
          double seconds = Quantiles.median(samples);
          boolean writing = step.phase().equals("host_write");
          boolean mapMoves =
              recipe.getWay() == WAY_COPY || (writing ? in : out).hasMapBytesPerSecond();
          boolean moved =
              switch (step.name()) {
                case "map" ->
                    mapMoves
                        && (!writing || recipe.getWay() == WAY_MAP)
                        && placements.couldHaveMoved(sizeBytes, seconds);
                case "unmap" ->
                    mapMoves && writing && placements.couldHaveMoved(sizeBytes, seconds);
                default -> true;
              };
          Step.Builder row =
              Step.newBuilder().setPhase(step.phase()).setName(step.name()).setSeconds(seconds);
          if (moved) {
            row.setBytesPerSecond(
                (double) sizeBytes
                    * (step.name().equals("kernel") ? recipe.getKernelPasses() : 1)
                    / seconds);
          }
          phases.addSteps(row);
        });
    return phases;
  }
}
