package busgauge.agent.idle;

import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.v1.Card;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Samples the engine counters that i915 and xe keep for each open DRM file. */
record IntelUsage(Path proc, Runnable pause, LongSupplier nanoTime) implements UsageCheck {
  private static final Pattern COUNTER =
      Pattern.compile("(?m)^drm-(engine|cycles)-(?!capacity)([\\w-]+):\\s+(\\d{1,18})");

  /** How long an engine has worked for one client, out of a time in the same unit. */
  private record Counter(long worked, long elapsed) {}

  private record Sample(Map<String, Counter> counters, boolean complete) {}

  @Override
  public Usage usage(Card card, Usage.Moment moment, long probePid) {
    Sample first = sample(card.getPci(), probePid);
    pause.run();
    Sample second = sample(card.getPci(), probePid);
    double load = 0;
    for (Map.Entry<String, Counter> entry : second.counters().entrySet()) {
      Counter before = first.counters().get(entry.getKey());
      if (before != null && entry.getValue().elapsed() > before.elapsed()) {
        load +=
            (entry.getValue().worked() - before.worked())
                / (double) (entry.getValue().elapsed() - before.elapsed());
      }
    }
    if (load * 100 >= Usage.BUSY_PERCENT) {
      return Usage.busy("the card's engines are " + Units.percent(load) + " utilised");
    }
    return second.complete()
        ? Usage.IDLE
        : Usage.unknown(
            "other users' processes are hidden without CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH");
  }

  private Sample sample(String pci, long probePid) {
    Map<String, Counter> counters = new HashMap<>();
    boolean complete = true;
    for (Path process : KernelFiles.list(proc)) {
      String pid = String.valueOf(process.getFileName());
      if (!pid.matches("\\d+") || pid.equals(String.valueOf(probePid))) {
        continue;
      }
      // Asking whether it may be read would ignore a service's capabilities, so it is tried.
      try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(process.resolve("fd"))) {
        for (Path descriptor : descriptors) {
          if (isDrm(descriptor)) {
            read(
                KernelFiles.text(process.resolve("fdinfo").resolve(descriptor.getFileName())),
                pci,
                counters);
          }
        }
      } catch (IOException | DirectoryIteratorException e) {
        complete &= !(e instanceof AccessDeniedException);
      }
    }
    return new Sample(counters, complete);
  }

  private void read(String fdinfo, String pci, Map<String, Counter> counters) {
    if (!KernelFiles.field(fdinfo, "drm-pdev").equals(pci)) {
      return;
    }
    Matcher counter = COUNTER.matcher(fdinfo);
    while (counter.find()) {
      String total = KernelFiles.field(fdinfo, "drm-total-cycles-" + counter.group(2));
      boolean inCycles = counter.group(1).equals("cycles");
      if (!inCycles || total.matches("\\d{1,18}")) {
        // By client, since several descriptors may share one.
        counters.put(
            KernelFiles.field(fdinfo, "drm-client-id") + " " + counter.group(2),
            new Counter(
                Long.parseLong(counter.group(3)),
                inCycles ? Long.parseLong(total) : nanoTime.getAsLong()));
      }
    }
  }

  private static boolean isDrm(Path descriptor) throws AccessDeniedException {
    try {
      return Files.readSymbolicLink(descriptor).startsWith("/dev/dri");
    } catch (AccessDeniedException e) {
      throw e;
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
