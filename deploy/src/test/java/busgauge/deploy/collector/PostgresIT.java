package busgauge.deploy.collector;

import busgauge.deploy.rig.Postgres;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Its backups are SQLite files, so the contract covers the way from one database to the other. */
class PostgresIT extends StoreContract {
  private static Postgres server;

  @BeforeAll
  static void startServer() throws IOException {
    server = new Postgres();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @Override
  String emptyDatabase() throws SQLException {
    return server.newDatabase();
  }
}
