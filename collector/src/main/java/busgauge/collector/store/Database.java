package busgauge.collector.store;

import busgauge.cli.CommandFailure;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** The collector's database, migrated to this release's schema. Thread-safe. */
public final class Database implements AutoCloseable {
  private static final String SQLITE = "jdbc:sqlite:";
  private static final int CONNECTIONS = 10;
  private static final long CONNECT_MILLIS = 10_000;

  /** Held, because the logging system forgets the level of a logger that nobody holds. */
  private static final List<Logger> CHATTY =
      Stream.of("org.flywaydb", "com.zaxxer.hikari", "org.postgresql")
          .map(Logger::getLogger)
          .toList();

  private final HikariDataSource pool;
  private final Jdbi jdbi;

  private final Dialect dialect;

  private Database(Dialect dialect, HikariDataSource pool) {
    this.dialect = dialect;
    this.pool = pool;
    jdbi = Jdbi.create(pool);
  }

  /** The SQLite file of a data folder. */
  public static Path fileIn(Path folder) {
    return folder.resolve("busgauge.db");
  }

  /** Opens or creates an SQLite file. */
  public static Database inFile(Path file) throws IOException {
    if (Files.exists(file) && !Files.isWritable(file)) {
      throw new AccessDeniedException(file.toString());
    }
    // The driver would say only that it cannot open the file.
    if (Files.notExists(file)) {
      Files.createFile(file);
    }
    return open(Dialect.SQLITE, SQLITE + file.toAbsolutePath().toUri(), null);
  }

  /**
   * Opens a copy of a database's file, which is made in {@code folder}. The file itself is only
   * read.
   */
  public static Database copyOf(Path file, Path folder) throws IOException {
    Path copy = fileIn(folder);
    // A collector that was killed leaves its last commits in the second file.
    for (String suffix : List.of("", "-wal")) {
      if (Files.exists(Path.of(file + suffix))) {
        try (InputStream in = Files.newInputStream(Path.of(file + suffix))) {
          Files.copy(in, Path.of(copy + suffix));
        }
      }
    }
    try (Handle handle = Jdbi.open(SQLITE + copy.toUri())) {
      var unused = handle.select("SELECT revision FROM ledger").mapTo(Long.class).one();
    } catch (JdbiException e) {
      throw new IOException("it is no backup or database of busgauge");
    }
    return inFile(copy);
  }

  public static Database at(String jdbcUrl, @Nullable String password) throws IOException {
    if (jdbcUrl.startsWith(SQLITE)) {
      return inFile(Path.of(jdbcUrl.substring(SQLITE.length())));
    }
    if (!jdbcUrl.startsWith("jdbc:postgresql:")) {
      throw new IllegalArgumentException("the URL must begin with jdbc:postgresql: or " + SQLITE);
    }
    return open(Dialect.POSTGRESQL, jdbcUrl, password);
  }

  private static Database open(Dialect dialect, String url, @Nullable String password)
      throws IOException {
    CHATTY.forEach(logger -> logger.setLevel(Level.OFF));
    DataSource source = dialect.source(url, password);
    try {
      // By default Flyway would let an older release open a newer one's database.
      Flyway.configure()
          .dataSource(source)
          .locations("classpath:db")
          .javaMigrations(new EarlierDecisionsMigration(), new HistoryMigration())
          .placeholders(dialect.types())
          .ignoreMigrationPatterns("*:pending")
          .load()
          .migrate();
      HikariConfig config = new HikariConfig();
      config.setDataSource(source);
      config.setMaximumPoolSize(CONNECTIONS);
      config.setMinimumIdle(1);
      config.setConnectionTimeout(CONNECT_MILLIS);
      return new Database(dialect, new HikariDataSource(config));
    } catch (FlywayException | HikariPool.PoolInitializationException e) {
      String cause = CommandFailure.reason(e);
      throw new IOException(
          cause.contains("not resolved locally")
              ? "it was written by a later release of busgauge"
              : cause);
    }
  }

  /** Reads beside the ledger's writing. */
  public <T> T read(Function<Store, T> work) {
    try (Store store = connect()) {
      return work.apply(store);
    } catch (JdbiException e) {
      throw new DatabaseException(e);
    }
  }

  /** A connection that the caller keeps, and then closes or discards. */
  public Store connect() {
    try {
      return new Store(jdbi.open());
    } catch (JdbiException e) {
      throw new DatabaseException(e);
    }
  }

  /** The same for large batches. It keeps a larger cache, so discard it when done. */
  public Store connectToWrite() {
    Store store = connect();
    try {
      dialect.writerSettings().forEach(store.handle::execute);
      return store;
    } catch (JdbiException e) {
      discard(store);
      throw new DatabaseException(e);
    }
  }

  /** After a failure nobody knows what state the connection is in, so it is not used again. */
  public void discard(Store store) {
    try {
      pool.evictConnection(store.handle.getConnection());
      store.close();
    } catch (JdbiException e) {
      Logger.getLogger(Database.class.getName()).fine("cannot close the connection: " + e);
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}
