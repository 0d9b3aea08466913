package busgauge.kernels;

import static busgauge.probe.Problem.PROBLEM_BAD_INPUT;
import static busgauge.probe.Problem.PROBLEM_CORRUPT;
import static busgauge.probe.Problem.PROBLEM_ERROR;
import static busgauge.probe.Problem.PROBLEM_NO_LOADER;
import static busgauge.probe.Problem.PROBLEM_UNSUPPORTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import busgauge.io.KernelFiles;
import busgauge.kernels.bench.Bench;
import busgauge.kernels.bench.CorruptDataException;
import busgauge.kernels.bench.OpenClPairs;
import busgauge.kernels.bench.PeerBench;
import busgauge.kernels.host.HostFacts;
import busgauge.kernels.host.Libc;
import busgauge.kernels.host.PciPath;
import busgauge.kernels.host.XgmiLinks;
import busgauge.kernels.nvidia.CudaPairs;
import busgauge.kernels.nvidia.NvLinks;
import busgauge.kernels.nvidia.Nvml;
import busgauge.kernels.nvidia.NvmlCard;
import busgauge.kernels.nvidia.UseReporter;
import busgauge.kernels.opencl.Device;
import busgauge.kernels.opencl.Devices;
import busgauge.kernels.opencl.LoaderErrors;
import busgauge.kernels.opencl.UnsupportedException;
import busgauge.model.Pcie;
import busgauge.probe.CardUse;
import busgauge.probe.CopyToPeer;
import busgauge.probe.Facts;
import busgauge.probe.Failure;
import busgauge.probe.OpenCard;
import busgauge.probe.OpenPeers;
import busgauge.probe.ProbeLines;
import busgauge.probe.Problem;
import busgauge.probe.ReadLink;
import busgauge.probe.Reply;
import busgauge.probe.Request;
import busgauge.probe.TracedCommand;
import busgauge.probe.Traffic;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Measurement;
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
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/** The probe: answers an agent's requests about at most one card, and exits when its input ends. */
public final class ProbeMain {
  private final HostFacts host = new HostFacts(KernelFiles.ROOT);
  private final Supplier<Devices> devices = Suppliers.memoize(() -> Devices.discover(host.sysfs()));
  private final Supplier<Optional<Nvml>> nvml =
      Suppliers.memoize(() -> Nvml.load("libnvidia-ml.so.1"));

  private final List<TracedCommand> trace = new ArrayList<>();
  private @Nullable OpenedCard opened;
  private @Nullable PeerBench peers;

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
      new Thread(probe::prepare, "prepare").start();
    }
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      for (String line = requests.readLine(); line != null; line = requests.readLine()) {
        ProbeLines.decode(line, Request.parser())
            .ifPresent(request -> worker.execute(() -> send(probe.answer(request))));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // The kernel frees the card's memory sooner than the driver would, handle by handle.
    Libc.exit(0);
  }

  private static void send(Reply reply) {
    System.out.println(ProbeLines.encode(reply));
  }

  /** Loads what the first requests need, while the worker waits for OpenCL's drivers. */
  private void prepare() {
    Optional<CardUse> use =
        nvml.get().flatMap(library -> library.cards().stream().findFirst()).flatMap(NvmlCard::use);
    var unused =
        ProbeLines.encode(
            Reply.newBuilder().setUse(use.orElse(CardUse.getDefaultInstance())).build());
    Bench.prepare();
  }

  private Optional<NvmlCard> nvmlCard(String pci) {
    return Pcie.address(pci)
        .flatMap(address -> nvml.get().flatMap(library -> library.card(address)));
  }

  private OpenedCard open(OpenCard asked) {
    Device device = device(asked.getPci());
    return watched(
        List.of(asked.getPci()),
        () ->
            new OpenedCard(
                device,
                host,
                nvmlCard(asked.getPci()),
                asked,
                asked.getTrace() ? trace::add : null));
  }

  private PeerBench open(OpenPeers asked) {
    List<Device> cards = asked.getPcisList().stream().map(this::device).toList();
    int sizeBytes = (int) asked.getSizeBytes();
    boolean cuda = cards.get(0).card().getPlatform().contains("NVIDIA");
    return watched(
        asked.getPcisList(),
        () ->
            new PeerBench(
                cuda
                    ? new CudaPairs(asked.getPcisList(), sizeBytes)
                    : new OpenClPairs(cards, sizeBytes),
                asked.getPcisList(),
                sizeBytes));
  }

  private Device device(String pci) {
    return devices
        .get()
        .at(pci)
        .orElseThrow(() -> new CLException("no driver lists " + pci + " any more"));
  }

  /** Tells the agent of other work on these cards, from just before {@code opening} opens them. */
  private <T> T watched(List<String> pcis, Supplier<T> opening) {
    List<UseReporter> reporters =
        pcis.stream()
            .distinct()
            .flatMap(
                pci ->
                    nvmlCard(pci)
                        .map(
                            card ->
                                new UseReporter(
                                    card,
                                    use ->
                                        send(
                                            Reply.newBuilder()
                                                .setUseChanged(use.toBuilder().setPci(pci))
                                                .build())))
                        .stream())
            .toList();
    try {
      T open = opening.get();
      reporters.forEach(UseReporter::opened);
      return open;
    } catch (CLException e) {
      reporters.forEach(UseReporter::openingFailed);
      throw e;
    }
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
              noLoader ? PROBLEM_NO_LOADER : PROBLEM_ERROR,
              noLoader ? LoaderErrors.ofLoader() : cause.lines().findFirst().orElse("")));
    }
    reply.addAllTrace(trace);
    trace.clear();
    return reply.build();
  }

  private void dispatch(Request request, Reply.Builder reply) {
    switch (request.getKindCase()) {
      case LIST_CARDS -> reply.setInventory(CardListing.of(devices.get(), host, nvml.get()));
      case READ_LINK -> {
        ReadLink asked = request.getReadLink();
        PciPath path = PciPath.to(Path.of(asked.getSysfs()), asked.getPci());
        if (path.exists()) {
          reply.setFacts(
              Facts.newBuilder().setLink(path.linkSince(ErrorTotals.getDefaultInstance())));
        } else {
          reply.setFailure(
              failure(
                  PROBLEM_BAD_INPUT,
                  "no PCI device " + asked.getPci() + " under " + asked.getSysfs()));
        }
      }
      case OPEN_CARD -> {
        opened = open(request.getOpenCard());
        reply.setFacts(opened.facts());
      }
      case READ_USE ->
          reply.setUse(
              nvmlCard(request.getReadUse())
                  .flatMap(NvmlCard::use)
                  .orElse(CardUse.getDefaultInstance()));
      case LOOK_AT ->
          reply.setFacts(
              CardFacts.of(host, request.getLookAt(), nvmlCard(request.getLookAt().getPci()))
                  .look());
      case READ_TRAFFIC ->
          reply.setTraffic(
              nvmlCard(request.getReadTraffic())
                  .map(NvmlCard::traffic)
                  .orElse(Traffic.getDefaultInstance()));
      case OPEN_PEERS -> {
        peers = open(request.getOpenPeers());
        reply.setFacts(Facts.getDefaultInstance());
      }
      case COPY_TO_PEER ->
          reply.setMeasurement(
              copy(requireNonNull(peers, "no cards are open"), request.getCopyToPeer()));
      case READ_FACTS -> reply.setFacts(card().factsUnderLoad());
      case MEASURE -> reply.setMeasurement(card().bench().measure(request.getMeasure()));
      case OBSERVE -> reply.setBehaviour(card().bench().placements().observe(request.getObserve()));
      case TIME_RECIPE -> reply.setPhases(card().bench().time(request.getTimeRecipe()));
      case KIND_NOT_SET -> reply.setFailure(failure(PROBLEM_BAD_INPUT, "unknown request"));
    }
  }

  private Measurement copy(PeerBench open, CopyToPeer asked) {
    Measurement.Builder pair = open.measure(asked.getFrom(), asked.getTo(), asked.getBothWays());
    String from = open.address(asked.getFrom());
    String to = open.address(asked.getTo());
    nvmlCard(from)
        .ifPresent(
            sender ->
                nvmlCard(to).ifPresent(receiver -> NvLinks.describePair(sender, receiver, pair)));
    new XgmiLinks(host.sysfs()).describePair(from, to, pair);
    return pair.build();
  }

  private OpenedCard card() {
    return requireNonNull(opened, "no card is open");
  }

  private static Failure failure(Problem problem, @Nullable String message) {
    return Failure.newBuilder().setProblem(problem).setMessage(String.valueOf(message)).build();
  }
}
