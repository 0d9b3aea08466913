package busgauge.cli;

import com.google.common.base.Strings;
import java.io.PrintWriter;

/**
 * Shows how far long work has come: redrawn in place on a terminal, and a line for each tenth in a
 * log.
 */
public final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 40;

  private final String label;
  private final PrintWriter err;
  private final boolean terminal;
  private long shownStep = -1;

  public ProgressBar(String label, PrintWriter err, boolean terminal) {
    this.label = label;
    this.err = err;
    this.terminal = terminal;
  }

  /** Cheap enough to call for each item. */
  public void show(long done, long all) {
    long percent = Math.min(100, 100 * done / Math.max(1, all));
    long step = terminal ? percent : percent / 10;
    if (step != shownStep) {
      shownStep = step;
      String bar = Strings.padEnd("#".repeat((int) (percent * WIDTH / 100)), WIDTH, '.');
      err.print(
          (terminal ? "\r" : "")
              + label
              + " ["
              + bar
              + "] "
              + percent
              + "%, "
              + done
              + " of "
              + all
              + (terminal ? "" : "\n"));
      err.flush();
    }
  }

  @Override
  public void close() {
    if (terminal && shownStep >= 0) {
      err.println();
    }
  }
}
