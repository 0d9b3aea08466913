package busgauge.collector.runtable;

import busgauge.collector.ingest.RunCheck;
import busgauge.v1.Run;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;

/** A run table, read and checked in full. Its rows may have been in any order. */
public final class RunTable implements AutoCloseable {
  /** Rows take a few hundred bytes each; this leaves most of the heap to whatever uses them. */
  private static final int ROWS_IN_MEMORY =
      (int) Math.min(1_000_000, Runtime.getRuntime().maxMemory() / 2000);

  private final Fragments fragments;
  private final SetMultimap<String, String> cards = HashMultimap.create();
  private final SetMultimap<String, String> identities = HashMultimap.create();
  private long size;

  private RunTable(Fragments fragments) {
    this.fragments = fragments;
  }

  public static RunTable read(Path file, Times times) throws IOException {
    return read(file, times, ROWS_IN_MEMORY);
  }

  static RunTable read(Path file, Times times, int rowsInMemory) throws IOException {
    RunTable table = new RunTable(new Fragments(rowsInMemory));
    try (InputStream in = Files.newInputStream(file)) {
      new TableParser(times, table.fragments)
          .parse(
              file.toString().toLowerCase(Locale.ROOT).endsWith(".gz")
                  ? new GZIPInputStream(in, 1 << 16)
                  : in);
      RunJoiner.join(table.fragments.inOrder(), table::check);
      return table;
    } catch (IOException | RuntimeException e) {
      table.close();
      throw e;
    }
  }

  public long size() {
    return size;
  }

  /**
   * The addresses that the table has of a host, in order; a guest may have had more than are given.
   */
  public List<String> cardsOf(String host) {
    return cards.get(host).stream().sorted().limit(RunCheck.MOST_CARDS_A_HOST).toList();
  }

  /** Oldest first. A run's id follows from its time, host and address. */
  public void forEach(Consumer<Run> sink) throws IOException {
    RunJoiner.join(fragments.inOrder(), (run, line) -> sink.accept(run));
  }

  private void check(Run run, long line) {
    size++;
    cards.put(run.getHost(), run.getCard().getPci());
    // A guest's card may have many addresses in time.
    identities.put(
        run.getHost(),
        run.getCard().getUuid().isEmpty() ? run.getCard().getPci() : run.getCard().getUuid());
    if (run.getHostCardsCount() == 0
        && Math.min(cards.get(run.getHost()).size(), identities.get(run.getHost()).size())
            > RunCheck.MOST_CARDS_A_HOST) {
      throw new BadTableException(
          line, "pci", "a host may have " + RunCheck.MOST_CARDS_A_HOST + " cards");
    }
    RunCheck.problem(run)
        .ifPresent(
            problem -> {
              throw new BadTableException(
                  "line " + line + ": the run cannot be taken, because " + problem);
            });
  }

  @Override
  public void close() throws IOException {
    fragments.close();
  }
}
