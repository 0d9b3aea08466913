package busgauge.collector.history;

import busgauge.console.CommandFailure;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.jdbi.v3.core.Jdbi;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** The collector's database, migrated to this release's schema. */
public final class Database implements AutoCloseable {
  /** Held, because the logging system forgets the level of a logger that nobody holds. */
  private static final Logger FLYWAY_LOG = Logger.getLogger("org.flywaydb");

  private static final int BUSY_MILLIS = 10_000;

  private final Jdbi jdbi;
  private final Closeable resource;

  private Database(Jdbi jdbi, Closeable resource) {
    this.jdbi = jdbi;
    this.resource = resource;
  }

  /** Opens or creates {@code busgauge.db} in a folder, which no other collector may be using. */
  public static Database inFolder(Path folder) throws IOException {
    return sqlite(Files.createDirectories(folder).resolve("busgauge.db"));
  }

  public static Database at(String jdbcUrl) throws IOException {
    String prefix = "jdbc:sqlite:";
    if (!jdbcUrl.startsWith(prefix)) {
      throw new IllegalArgumentException("the URL must begin with " + prefix);
    }
    return sqlite(Path.of(jdbcUrl.substring(prefix.length())));
  }

  private static Database sqlite(Path file) throws IOException {
    FileChannel lock =
        FileChannel.open(
            Path.of(file + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      if (lock.tryLock() == null) {
        throw new IOException("another collector is using it");
      }
      SQLiteConfig config = new SQLiteConfig();
      config.setJournalMode(SQLiteConfig.JournalMode.WAL);
      // An ack promises that the run survives a power cut.
      config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
      config.setBusyTimeout(BUSY_MILLIS);
      SQLiteDataSource source = new SQLiteDataSource(config);
      source.setUrl("jdbc:sqlite:" + file.toAbsolutePath().toUri());
      migrate(source, "db/sqlite");
      return new Database(Jdbi.create(source), lock);
    } catch (IOException e) {
      lock.close();
      throw e;
    }
  }

  private static void migrate(javax.sql.DataSource source, String scripts) throws IOException {
    FLYWAY_LOG.setLevel(Level.SEVERE);
    try {
      // By default Flyway would let an older release loose on a newer one's database.
      Flyway.configure()
          .dataSource(source)
          .locations("classpath:" + scripts)
          .ignoreMigrationPatterns("*:pending")
          .load()
          .migrate();
    } catch (FlywayException e) {
      String cause = CommandFailure.reason(e);
      throw new IOException(
          cause.contains("not resolved locally")
              ? "it was written by a later release of busgauge"
              : cause);
    }
  }

  /** One connection, for one thread at a time. */
  public Store open() {
    return new Store(jdbi.open());
  }

  @Override
  public void close() throws IOException {
    resource.close();
  }
}
