package busgauge.agent.idle;

import busgauge.v1.Card;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads nvidia-smi's process list, utilisation and memory together; none of them tells alone. */
final class NvidiaUsage implements UsageCheck {
  private static final Duration DEADLINE = Duration.ofSeconds(10);

  /** Less than any compute context takes, and more than the driver keeps on an idle card. */
  private static final long CONTEXT_MIB = 200;

  /** Desktop programs that hold a compute context for video coding or effects while idle. */
  private static final Pattern DESKTOP =
      Pattern.compile(
          "(.*/)?(gnome-|kwin|plasmashell|Xorg|Xwayland|xdg-desktop|snapd-desktop|nautilus|ptyxis|chrom|firefox).*");

  private static final class Client {
    String type = "";
    String name = "";
    long memoryMib;

    boolean computes() {
      return !type.equals("G") && !(type.contains("G") && DESKTOP.matcher(name).matches());
    }
  }

  private final String program;

  NvidiaUsage(String program) {
    this.program = program;
  }

  @Override
  public Usage usage(Card card, Usage.Moment moment, long probePid) {
    try {
      Subprocess query =
          Subprocess.run(
              new ProcessBuilder(
                  program, "-q", "-i", card.getPci(), "-d", "MEMORY,UTILIZATION,COMPUTE,PIDS"),
              DEADLINE);
      return query.status() == 0
          ? judge(query.output(), moment)
          : Usage.unknown("nvidia-smi failed: " + query.firstLine());
    } catch (IOException e) {
      return Usage.unknown("nvidia-smi: " + e.getMessage());
    }
  }

  static Usage judge(String report, Usage.Moment moment) {
    Map<String, String> values = new HashMap<>();
    List<Client> clients = new ArrayList<>();
    String section = "";
    for (String line : report.lines().toList()) {
      String[] parts = line.split(":", 2);
      String key = parts[0].strip().toLowerCase(Locale.ROOT);
      if (parts.length == 1) {
        section = key;
        continue;
      }
      String value = parts[1].strip();
      if (key.equals("process id")) {
        clients.add(new Client());
      } else if (!clients.isEmpty()) {
        describe(clients.get(clients.size() - 1), key, value);
      }
      values.putIfAbsent(key.equals("compute mode") ? key : section + "/" + key, value);
    }
    // Counted, not matched by id: in a container the driver's process ids are not ours.
    long computing = clients.stream().filter(Client::computes).count() - moment.ownContexts();
    if (computing > 0) {
      return Usage.busy(
          "the card has " + computing + " compute process" + (computing == 1 ? "" : "es"));
    }
    if (moment == Usage.Moment.DURING) {
      return Usage.IDLE;
    }
    long usedMib = number(values.get("fb memory usage/used"));
    long percent = number(values.get("utilization/gpu"));
    long unexplainedMib = usedMib - clients.stream().mapToLong(client -> client.memoryMib).sum();
    // Beside a desktop, the driver's own framebuffers belong to no process.
    if (unexplainedMib > (clients.isEmpty() ? CONTEXT_MIB : 3 * CONTEXT_MIB)) {
      return Usage.busy(
          unexplainedMib + " MiB of the card are held by processes that are hidden from the agent");
    }
    // With no process and no memory in use, utilisation is the echo of work that has ended.
    if (moment == Usage.Moment.BEFORE
        && percent >= Usage.BUSY_PERCENT
        && (!clients.isEmpty() || usedMib < 0)) {
      return Usage.busy("the card is " + percent + "% utilised");
    }
    if (usedMib < 0 && percent < 0) {
      return Usage.unknown("nvidia-smi reports neither memory nor utilisation");
    }
    String mode = values.getOrDefault("compute mode", "");
    if (mode.startsWith("Prohibited")) {
      return Usage.busy("the card's compute mode is Prohibited");
    }
    return mode.startsWith("Exclusive") ? new Usage(Usage.State.EXCLUSIVE, mode) : Usage.IDLE;
  }

  private static void describe(Client client, String key, String value) {
    switch (key) {
      case "type" -> client.type = value;
      case "name" -> client.name = value;
      case "used gpu memory" -> client.memoryMib = Math.max(0, number(value));
      default -> {}
    }
  }

  /** The number before its unit; -1 for N/A and the like. */
  private static long number(@Nullable String value) {
    return value != null && value.matches("\\d{1,12} .*")
        ? Long.parseLong(value.substring(0, value.indexOf(' ')))
        : -1;
  }
}
