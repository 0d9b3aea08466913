package busgauge.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.cli.CommandFailure;
import busgauge.io.AtomicFile;
import busgauge.io.PrivateFiles;
import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Base64;

/** A token or a password. It lives in a private file, and prints as nothing. */
public final class Secret {
  private static final int RANDOM_BYTES = 32;
  private static final int MOST_BYTES = 1024;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final String text;

  public Secret(String text) {
    this.text = text;
  }

  public static Secret random() {
    byte[] bytes = new byte[RANDOM_BYTES];
    RANDOM.nextBytes(bytes);
    return new Secret(Base64.getUrlEncoder().withoutPadding().encodeToString(bytes));
  }

  public static Secret read(Path file) throws IOException {
    PrivateFiles.check(file);
    String text =
        Files.size(file) > MOST_BYTES ? "" : Files.readString(file).replace("\ufeff", "").strip();
    if (text.isEmpty() || !CharMatcher.inRange(' ', '~').matchesAllOf(text)) {
      throw new IOException(
          file + " must hold one line of at most " + MOST_BYTES + " ASCII characters");
    }
    return new Secret(text);
  }

  /** Names the option in its complaint. */
  public static Secret read(String option, Path file) {
    try {
      return read(file);
    } catch (IOException e) {
      throw CommandFailure.badInput(option + ": " + CommandFailure.reason(e));
    }
  }

  public void write(Path file) throws IOException {
    AtomicFile.write(file, (text + "\n").getBytes(UTF_8), AtomicFile.Readers.OWNER);
  }

  public String reveal() {
    return text;
  }

  public String sha256() {
    return Hashing.sha256().hashString(text, UTF_8).toString();
  }
}
