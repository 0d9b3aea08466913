package busgauge.agent.spool;

import busgauge.v1.Run;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** One run on disk: {@code BGS1}, the CRC-32C of the rest (big-endian), and a busgauge.v1.Run. */
final class SpoolFile {

  private static final int MAGIC = 0x42475331;
  private static final int HEADER_BYTES = 8;

  /** The largest message that gRPC carries. */
  private static final int MOST_BYTES = 4 << 20;

  /** The file is there and readable, but is not what was written. */
  static final class DamagedException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedException(String how) {
      super(how);
    }
  }

  private SpoolFile() {}

  static byte[] encode(Run run) {
    byte[] body = run.toByteArray();
    return ByteBuffer.allocate(HEADER_BYTES + body.length)
        .putInt(MAGIC)
        .putInt(checksum(ByteBuffer.wrap(body)))
        .put(body)
        .array();
  }

  static Run read(Path file) throws IOException {
    if (Files.size(file) > MOST_BYTES) {
      throw new DamagedException("it is larger than any run");
    }
    ByteBuffer content = ByteBuffer.wrap(Files.readAllBytes(file));
    if (content.remaining() <= HEADER_BYTES || content.getInt() != MAGIC) {
      throw new DamagedException("it does not begin like a spooled run");
    }
    if (content.getInt() != checksum(content.slice())) {
      throw new DamagedException("its checksum is wrong");
    }
    return Run.parseFrom(content);
  }

  private static int checksum(ByteBuffer body) {
    CRC32C crc = new CRC32C();
    crc.update(body);
    return (int) crc.getValue();
  }
}
