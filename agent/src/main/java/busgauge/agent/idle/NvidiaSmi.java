package busgauge.agent.idle;

import busgauge.format.Units;
import busgauge.probe.CardProcess;
import busgauge.probe.CardUse;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalLong;

/** Reads a card's use from nvidia-smi, where the probe cannot load NVML. */
record NvidiaSmi(String program) {
  private static final Duration DEADLINE = Duration.ofSeconds(10);

  CardUse read(String pci) throws IOException {
    Subprocess query =
        Subprocess.run(
            new ProcessBuilder(program, "-q", "-i", pci, "-d", "MEMORY,UTILIZATION,COMPUTE,PIDS"),
            DEADLINE);
    if (query.status() != 0) {
      throw new IOException(query.firstLine());
    }
    return parse(query.output());
  }

  static CardUse parse(String report) {
    CardUse.Builder use = CardUse.newBuilder();
    CardProcess.Builder process = CardProcess.newBuilder();
    String section = "";
    for (String line : report.lines().toList()) {
      String[] parts = line.split(":", 2);
      String key = parts[0].strip().toLowerCase(Locale.ROOT);
      if (parts.length == 1) {
        section = key;
        continue;
      }
      String value = parts[1].strip();
      OptionalLong number = number(value);
      switch (key.equals("used") || key.equals("gpu") ? section + "/" + key : key) {
        case "fb memory usage/used" -> number.ifPresent(mib -> use.setUsedBytes(mib * Units.MIB));
        case "utilization/gpu" ->
            number.ifPresent(percent -> use.setUtilisationPercent((int) percent));
        case "compute mode" ->
            use.setExclusive(value.startsWith("Exclusive"))
                .setProhibited(value.startsWith("Prohibited"));
        case "process id" -> process = use.addProcessesBuilder().setCompute(true);
        case "type" -> process.setCompute(!value.equals("G")).setGraphics(value.contains("G"));
        case "name" -> process.setName(value);
        case "used gpu memory" -> process.setMemoryBytes(number.orElse(0) * Units.MIB);
        default -> {}
      }
    }
    return use.build();
  }

  /** The number before its unit; empty for N/A and the like. */
  private static OptionalLong number(String value) {
    return value.matches("\\d{1,9} .*")
        ? OptionalLong.of(Long.parseLong(value.substring(0, value.indexOf(' '))))
        : OptionalLong.empty();
  }
}
