package busgauge.cli;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;

/** How much a program writes to standard error. */
enum LogLevel {
  ERROR,
  WARNING,
  INFO,
  DEBUG;

  /** Held, because the logging system forgets the level of a logger that nobody holds. */
  private static final Logger OWN = Logger.getLogger("busgauge");

  /** It warns on a machine with no network card, about an id that busgauge does not use. */
  private static final Logger NETTY_HARDWARE_ADDRESS =
      Logger.getLogger("io.grpc.netty.shaded.io.netty.util.internal.MacAddressUtil");

  /** Libraries never log below INFO, since their detail would bury ours and may hold secrets. */
  void apply() {
    Level level =
        switch (this) {
          case ERROR -> Level.SEVERE;
          case WARNING -> Level.WARNING;
          case INFO -> Level.INFO;
          case DEBUG -> Level.FINE;
        };
    OWN.setLevel(level);
    NETTY_HARDWARE_ADDRESS.setLevel(Level.OFF);
    for (Handler handler : Logger.getLogger("").getHandlers()) {
      handler.setLevel(level);
    }
  }
}
