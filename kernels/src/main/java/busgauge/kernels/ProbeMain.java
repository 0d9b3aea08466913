package busgauge.kernels;

import static busgauge.probe.Problem.PROBLEM_BAD_INPUT;
import static busgauge.probe.Problem.PROBLEM_CORRUPT;
import static busgauge.probe.Problem.PROBLEM_ERROR;
import static busgauge.probe.Problem.PROBLEM_NO_LOADER;
import static busgauge.probe.Problem.PROBLEM_UNSUPPORTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import busgauge.kernels.bench.CorruptDataException;
import busgauge.kernels.host.HostFacts;
import busgauge.kernels.host.PciPath;
import busgauge.kernels.opencl.Device;
import busgauge.kernels.opencl.Devices;
import busgauge.kernels.opencl.UnsupportedException;
import busgauge.probe.Facts;
import busgauge.probe.Failure;
import busgauge.probe.Inventory;
import busgauge.probe.OpenCard;
import busgauge.probe.ProbeLines;
import busgauge.probe.Problem;
import busgauge.probe.ReadLink;
import busgauge.probe.Reply;
import busgauge.probe.Request;
import busgauge.probe.TracedCommand;
import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.UncheckedExecutionException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/** The probe: answers an agent's requests about at most one card, and exits when its input ends. */
public final class ProbeMain {
  private final Supplier<Devices> devices = Suppliers.memoize(Devices::discover);
  private final List<TracedCommand> trace = new ArrayList<>();
  private @Nullable OpenedCard opened;

  private ProbeMain() {}

  public static void main(String[] args) {
    ProbeMain probe = new ProbeMain();
    // Requests are read apart from the work, so that the end of an agent ends even a hung probe.
    ExecutorService worker = Executors.newSingleThreadExecutor();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> {
          System.err.println(error);
          Runtime.getRuntime().halt(1);
        });
    if (List.of(args).contains("--opencl")) {
      worker.execute(probe::loadDrivers);
    }
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      for (String line = requests.readLine(); line != null; line = requests.readLine()) {
        ProbeLines.decode(line, Request.parser())
            .ifPresent(
                request ->
                    worker.execute(
                        () -> System.out.println(ProbeLines.encode(probe.answer(request)))));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // The kernel frees the card's memory sooner than the driver would, handle by handle.
    Runtime.getRuntime().halt(0);
  }

  /** Loading takes longest of all, so it starts before the first request arrives. */
  private void loadDrivers() {
    try {
      var unused = devices.get();
    } catch (CLException | LinkageError e) {
      System.err.println("OpenCL did not load: " + e.getMessage());
    }
  }

  private Reply answer(Request request) {
    Reply.Builder reply = Reply.newBuilder();
    try {
      dispatch(request, reply);
      if (opened != null) {
        opened.settle();
      }
    } catch (UnsupportedException e) {
      reply.setFailure(failure(PROBLEM_UNSUPPORTED, e.getMessage()));
    } catch (CorruptDataException e) {
      reply.setFailure(failure(PROBLEM_CORRUPT, e.getMessage()));
    } catch (CLException | UncheckedExecutionException e) {
      reply.setFailure(
          failure(PROBLEM_ERROR, "OpenCL: " + Throwables.getRootCause(e).getMessage()));
    } catch (LinkageError e) {
      String cause = String.valueOf(Throwables.getRootCause(e).getMessage());
      boolean noLoader = cause.contains("Could not initialize native OpenCL library");
      reply.setFailure(
          failure(
              noLoader ? PROBLEM_NO_LOADER : PROBLEM_ERROR, cause.lines().findFirst().orElse("")));
    }
    reply.addAllTrace(trace);
    trace.clear();
    return reply.build();
  }

  private void dispatch(Request request, Reply.Builder reply) {
    switch (request.getKindCase()) {
      case LIST_CARDS ->
          reply.setInventory(
              Inventory.newBuilder()
                  .addAllCards(devices.get().devices().stream().map(Device::card).toList())
                  .addAllPlatforms(devices.get().platforms())
                  .addAllErrors(devices.get().errors()));
      case READ_LINK -> {
        ReadLink asked = request.getReadLink();
        PciPath path = PciPath.to(Path.of(asked.getSysfs()), asked.getPci());
        if (path.exists()) {
          reply.setFacts(Facts.newBuilder().setLink(path.link()));
        } else {
          reply.setFailure(
              failure(
                  PROBLEM_BAD_INPUT,
                  "no PCI device " + asked.getPci() + " under " + asked.getSysfs()));
        }
      }
      case OPEN_CARD -> {
        OpenCard asked = request.getOpenCard();
        Device device =
            devices
                .get()
                .at(asked.getPci())
                .orElseThrow(
                    () -> new CLException("no driver lists " + asked.getPci() + " any more"));
        opened =
            new OpenedCard(
                device, new HostFacts(Path.of("/")), asked.getTrace() ? trace::add : null);
        reply.setFacts(opened.facts());
      }
      case READ_FACTS -> reply.setFacts(card().factsUnderLoad());
      case MEASURE -> reply.setMeasurement(card().bench().measure(request.getMeasure()));
      case OBSERVE -> reply.setBehaviour(card().bench().placements().observe(request.getObserve()));
      case TIME_RECIPE -> reply.setPhases(card().bench().time(request.getTimeRecipe()));
      case KIND_NOT_SET -> reply.setFailure(failure(PROBLEM_BAD_INPUT, "unknown request"));
    }
  }

  private OpenedCard card() {
    return requireNonNull(opened, "no card is open");
  }

  private static Failure failure(Problem problem, @Nullable String message) {
    return Failure.newBuilder().setProblem(problem).setMessage(String.valueOf(message)).build();
  }
}
