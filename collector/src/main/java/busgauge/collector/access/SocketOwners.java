package busgauge.collector.access;

import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Says which user has the client's end of a local connection, from the kernel's table of sockets.
 * Thread-safe.
 */
public final class SocketOwners {
  private static final String ESTABLISHED = "01";

  /** The cells of each live socket, by its own port as the kernel writes that. */
  private ListMultimap<String, List<String>> byPort = ImmutableListMultimap.of();

  private long readNanos = System.nanoTime();

  /**
   * The user's id, or empty where the kernel does not show it. Reading the table is slow, so one
   * reading serves all connections that were open when it began.
   *
   * @param openNanos a {@link System#nanoTime} at which the connection was open already
   */
  public synchronized Optional<String> of(
      InetSocketAddress client, InetSocketAddress server, long openNanos) {
    // An earlier reading may show another user's connection that had the same port.
    Optional<String> user = readNanos - openNanos > 0 ? find(client, server) : Optional.empty();
    if (user.isPresent()) {
      return user;
    }
    readNanos = System.nanoTime();
    byPort = read();
    return find(client, server);
  }

  private Optional<String> find(InetSocketAddress client, InetSocketAddress server) {
    return byPort.get(String.format("%04X", client.getPort())).stream()
        .filter(cells -> is(cells.get(1), client) && is(cells.get(2), server))
        .map(cells -> cells.get(7))
        .findFirst();
  }

  private static ListMultimap<String, List<String>> read() {
    ListMultimap<String, List<String>> sockets = ArrayListMultimap.create();
    for (String table : List.of("/proc/net/tcp6", "/proc/net/tcp")) {
      try (Stream<String> lines = Files.lines(Path.of(table))) {
        // A socket that was closed is shown as root's, so only a live one counts.
        lines
            .skip(1)
            .map(Splitter.on(' ').omitEmptyStrings()::splitToList)
            .filter(cells -> cells.get(3).equals(ESTABLISHED) && !cells.get(9).equals("0"))
            .forEach(
                cells -> sockets.put(cells.get(1).substring(cells.get(1).indexOf(':') + 1), cells));
      } catch (IOException e) {
        // A kernel without IPv6 has only the second table.
      }
    }
    return sockets;
  }

  /** The kernel writes an address as words in the processor's byte order. */
  private static boolean is(String cell, InetSocketAddress address) {
    int colon = cell.indexOf(':');
    ByteBuffer bytes = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
    Splitter.fixedLength(8)
        .split(cell.substring(0, colon))
        .forEach(word -> bytes.putInt(Integer.parseUnsignedInt(word, 16)));
    try {
      return new InetSocketAddress(
              InetAddress.getByAddress(bytes.array()),
              Integer.parseInt(cell.substring(colon + 1), 16))
          .equals(address);
    } catch (UnknownHostException e) {
      return false;
    }
  }
}
