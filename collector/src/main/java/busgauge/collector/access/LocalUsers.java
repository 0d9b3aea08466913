package busgauge.collector.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.io.KernelFiles;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides which users of this machine may change a collector that listens on loopback without
 * credentials. The kernel's table of sockets says who is calling, so a caller cannot lie.
 * Thread-safe.
 */
public final class LocalUsers {
  /** The packaged agent's user, which may report runs and nothing else. */
  private static final String AGENT_USER = "busgauge-agent";

  private static final String ESTABLISHED = "01";

  private final String ownUser;
  private final String ownGroup;

  /**
   * What {@code id} prints for a user, so that LDAP's groups count too. A user who joins a group
   * gets in within seconds.
   */
  private final LoadingCache<List<String>, List<String>> answers =
      CacheBuilder.newBuilder()
          .maximumSize(1000)
          .expireAfterWrite(Duration.ofSeconds(5))
          .build(CacheLoader.from(LocalUsers::id));

  public LocalUsers() {
    String status = KernelFiles.text(Path.of("/proc/self/status"));
    ownUser = KernelFiles.field(status, "Uid").replaceFirst("\\s.*", "");
    ownGroup = KernelFiles.field(status, "Gid").replaceFirst("\\s.*", "");
  }

  /**
   * The id of the user who has the client's end of a connection; empty where the kernel does not
   * show it.
   */
  public static Optional<String> owner(InetSocketAddress client, InetSocketAddress server) {
    for (String table : List.of("/proc/net/tcp6", "/proc/net/tcp")) {
      try (Stream<String> lines = Files.lines(Path.of(table))) {
        // A socket that was closed is shown as root's, so only a live one counts.
        Optional<String> user =
            lines
                .skip(1)
                .filter(line -> line.contains(String.format(":%04X ", client.getPort())))
                .map(line -> Splitter.on(' ').omitEmptyStrings().splitToList(line))
                .filter(
                    cells ->
                        is(cells.get(1), client)
                            && is(cells.get(2), server)
                            && cells.get(3).equals(ESTABLISHED)
                            && !cells.get(9).equals("0"))
                .map(cells -> cells.get(7))
                .findFirst();
        if (user.isPresent()) {
          return user;
        }
      } catch (IOException e) {
        // A kernel without IPv6 has only the second table.
      }
    }
    return Optional.empty();
  }

  /** The kernel writes an address as words in the processor's byte order. */
  private static boolean is(String cell, InetSocketAddress address) {
    int colon = cell.indexOf(':');
    ByteBuffer bytes = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
    Splitter.fixedLength(8)
        .split(cell.substring(0, colon))
        .forEach(word -> bytes.putInt(Integer.parseUnsignedInt(word, 16)));
    try {
      return new InetSocketAddress(
              InetAddress.getByAddress(bytes.array()),
              Integer.parseInt(cell.substring(colon + 1), 16))
          .equals(address);
    } catch (UnknownHostException e) {
      return false;
    }
  }

  /**
   * Why the user may not make a change, and how to be given access. {@code reportsRuns} is true for
   * an agent's call.
   */
  public Optional<String> refusal(Optional<String> user, boolean reportsRuns) {
    if (user.filter(
            id ->
                id.equals("0")
                    || id.equals(ownUser)
                    || ask("-G", id).contains(ownGroup)
                    || (reportsRuns && ask("-un", id).contains(AGENT_USER)))
        .isPresent()) {
      return Optional.empty();
    }
    String group = Iterables.getFirst(ask("-gn", ownUser), ownGroup);
    return Optional.of(
        user.map(
                id ->
                    "only root, the collector's own user and the group "
                        + group
                        + " may change this collector; use sudo, or ask root to run 'usermod -aG "
                        + group
                        + " "
                        + Iterables.getFirst(ask("-un", id), "USER")
                        + "'")
            .orElse(
                "the kernel does not show which user is calling; start the collector with"
                    + " --secrets, and use a token"));
  }

  private List<String> ask(String option, String userId) {
    return answers.getUnchecked(List.of("id", option, userId));
  }

  private static List<String> id(List<String> command) {
    try {
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
      try (InputStream out = process.getInputStream()) {
        return Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToList(new String(out.readAllBytes(), UTF_8));
      }
    } catch (IOException e) {
      return List.of();
    }
  }
}
