package busgauge.collector.store;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jdbi.v3.core.mapper.RowMapper;

/** Reads the message in a row's {@code body}. */
final class ProtoRowMapper {
  private ProtoRowMapper() {}

  static <T> RowMapper<T> of(Parser<T> parser) {
    return (row, unused) -> {
      try {
        return parser.parseFrom(row.getBytes("body"));
      } catch (InvalidProtocolBufferException e) {
        throw new UncheckedIOException(
            new IOException("a row of the database is damaged: " + e.getMessage()));
      }
    };
  }
}
