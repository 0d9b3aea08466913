package busgauge.agent.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.agent.measure.Selection;
import busgauge.cli.CommandFailure;
import busgauge.io.AtomicFile;
import busgauge.io.KernelFiles;
import busgauge.probe.Inventory;
import busgauge.v1.Card;
import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The cards that this machine should have: the most that it has listed at once. They are counted,
 * since a card may be replaced or get another address. Hold the host's lock to use it.
 */
public record KnownCards(Path state, Selection selection) {
  private static final Logger LOG = Logger.getLogger(KnownCards.class.getName());

  /**
   * Returns the cards that should be listed and are not: the named ones, or else the known ones.
   * Where none is missing, the listed ones become the known ones.
   */
  @CanIgnoreReturnValue
  public List<String> holdAgainst(Collection<Card> listed) {
    if (!selection.names().isEmpty()) {
      return selection.missing(Inventory.newBuilder().addAllCards(listed).build());
    }
    List<String> known = KernelFiles.text(file()).lines().toList();
    List<String> addresses = listed.stream().map(Card::getPci).distinct().sorted().toList();
    if (addresses.size() < known.size()) {
      return known.stream().filter(pci -> !addresses.contains(pci)).toList();
    }
    if (!addresses.equals(known)) {
      try {
        AtomicFile.write(
            file(),
            (String.join("\n", addresses) + "\n").getBytes(UTF_8),
            AtomicFile.Readers.EVERYONE);
      } catch (IOException e) {
        LOG.log(
            Files.exists(state) ? Level.WARNING : Level.FINE,
            "cannot write "
                + file()
                + ", so a card that disappears may go unnoticed: "
                + CommandFailure.reason(e));
      }
    }
    return List.of();
  }

  /** For a card that was taken out on purpose. */
  public void forget() throws IOException {
    Files.deleteIfExists(file());
  }

  private Path file() {
    return state.resolve("cards-" + Ascii.toLowerCase(selection.type().name()));
  }
}
