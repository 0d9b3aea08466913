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
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Decides which users of this machine may change a collector that listens on loopback without
 * credentials. The kernel's table of sockets says who is calling, so a caller cannot lie.
 * Thread-safe.
 */
public final class LocalUsers {
  /** The packaged agent's user, which may report runs and nothing else. */
  private static final String AGENT_USER = "busgauge-agent";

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
