package busgauge.collector.store;

import busgauge.cli.CommandFailure;
import busgauge.format.Table;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.logging.Logger;
import org.jdbi.v3.core.mapper.RowMapper;

/** Reads the message in a row's {@code body}. */
final class ProtoRowMapper {
  private static final Logger LOG = Logger.getLogger(ProtoRowMapper.class.getName());

  private ProtoRowMapper() {}

  /** For a table of which no row can be done without. */
  static <T> RowMapper<T> of(Parser<T> parser) {
    return (row, unused) -> {
      try {
        return parser.parseFrom(row.getBytes("body"));
      } catch (InvalidProtocolBufferException e) {
        throw new UncheckedIOException(
            new IOException(describe(row) + " is damaged: " + e.getMessage()));
      }
    };
  }

  /** A damaged row is named in the log and comes as empty, so that it holds up no other. */
  static <T> RowMapper<Optional<T>> unlessDamaged(Parser<T> parser) {
    return (row, context) -> {
      try {
        return Optional.of(of(parser).map(row, context));
      } catch (UncheckedIOException e) {
        LOG.warning(Table.printable(CommandFailure.reason(e)));
        return Optional.empty();
      }
    };
  }

  /** By the other columns that were selected. */
  static String describe(ResultSet row) throws SQLException {
    List<String> columns = new ArrayList<>();
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      if (!row.getMetaData().getColumnName(i).equals("body")) {
        columns.add(row.getMetaData().getColumnName(i) + " " + row.getString(i));
      }
    }
    return "the row of "
        + row.getMetaData().getTableName(1)
        + " with "
        + String.join(", ", columns);
  }
}
