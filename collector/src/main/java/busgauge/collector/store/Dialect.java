package busgauge.collector.store;

import java.sql.DatabaseMetaData;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** All that differs between the two databases. */
enum Dialect {
  SQLITE("TEXT", "BLOB") {
    @Override
    DataSource source(String url, @Nullable String password) {
      SQLiteConfig config = new SQLiteConfig();
      config.setJournalMode(SQLiteConfig.JournalMode.WAL);
      // An ack promises that the run survives a power cut.
      config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
      config.setBusyTimeout(10_000);
      config.setGetGeneratedKeys(false);
      config.setJournalSizeLimit(64 << 20);
      SQLiteDataSource source = new SQLiteDataSource(config);
      source.setUrl(url);
      return source;
    }
  },

  // Byte order, so that both databases list runs alike.
  POSTGRESQL("TEXT COLLATE \"C\"", "BYTEA") {
    @Override
    DataSource source(String url, @Nullable String password) {
      PGSimpleDataSource source = new PGSimpleDataSource();
      // Behind PgBouncer each transaction may get another server, which has no prepared statements.
      source.setPrepareThreshold(0);
      source.setSocketTimeout(90);
      source.setLogServerErrorDetail(false);
      try {
        source.setUrl(url);
      } catch (IllegalArgumentException e) {
        // Its message repeats the URL, which may hold a password.
        throw new IllegalArgumentException(
            "the URL is not of the form jdbc:postgresql://HOST:PORT/NAME?user=USER");
      }
      if (password != null) {
        source.setPassword(password);
      }
      return source;
    }
  };

  private final String text;
  private final String blob;

  Dialect(String text, String blob) {
    this.text = text;
    this.blob = blob;
  }

  static Dialect of(Handle handle) {
    return handle.<String>queryMetadata(DatabaseMetaData::getDatabaseProductName).equals("SQLite")
        ? SQLITE
        : POSTGRESQL;
  }

  abstract DataSource source(String url, @Nullable String password);

  /** For the migrations' placeholders. */
  Map<String, String> types() {
    return Map.of("text", text, "blob", blob);
  }

  /** What to run on a connection that writes in large batches. */
  List<String> writerSettings() {
    // One batch outgrows SQLite's 2 MB cache and 4 MB log, so each page would be read and written
    // several times. These allow 16 and 32 MiB.
    return this == SQLITE
        ? List.of("PRAGMA cache_size = -16384", "PRAGMA wal_autocheckpoint = 8192")
        : List.of();
  }

  /**
   * What to run first in a transaction that writes. Nothing is set for the session, which a pooler
   * may hand to others.
   */
  List<String> beforeWriting() {
    // A collector that is cut off in mid-transaction must not keep the others waiting for ever.
    return this == SQLITE
        ? List.of()
        : List.of(
            "SET LOCAL idle_in_transaction_session_timeout = '60s'",
            "SET LOCAL synchronous_commit = on");
  }

  /**
   * What to run first in a transaction that must see nothing that was committed after it began.
   * SQLite's never do.
   */
  List<String> beforeSnapshot() {
    return this == SQLITE ? List.of() : List.of("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
  }
}
