package busgauge.deploy.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A loopback TCP relay that can play a broken network. */
public final class Relay implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final Set<Socket> deaf = ConcurrentHashMap.newKeySet();
  private volatile boolean cut;

  public Relay(int target) throws IOException {
    threads.execute(
        () -> {
          while (!server.isClosed()) {
            try {
              connect(server.accept(), target);
            } catch (IOException targetIsAway) {
              // The client has been dropped, as by a real refusal.
            }
          }
        });
  }

  public int port() {
    return server.getLocalPort();
  }

  /** While it lasts, every connection is reset. */
  public void partition(boolean on) {
    cut = on;
    if (on) {
      open.forEach(this::drop);
    }
  }

  /** Present connections stay open and carry nothing more; later ones work. */
  public void goSilent() {
    deaf.addAll(open);
  }

  private void connect(Socket client, int target) throws IOException {
    open.add(client);
    try {
      if (cut) {
        throw new ConnectException("partitioned");
      }
      Socket upstream = new Socket(InetAddress.getLoopbackAddress(), target);
      open.add(upstream);
      threads.execute(() -> pump(client, upstream));
      threads.execute(() -> pump(upstream, client));
    } catch (IOException e) {
      drop(client);
      throw e;
    }
  }

  private void pump(Socket from, Socket to) {
    byte[] bytes = new byte[16_384];
    try {
      for (int count = from.getInputStream().read(bytes);
          count >= 0;
          count = from.getInputStream().read(bytes)) {
        if (!deaf.contains(from)) {
          to.getOutputStream().write(bytes, 0, count);
        }
      }
    } catch (IOException reset) {
      drop(from);
    }
    if (!deaf.contains(from)) {
      drop(to);
    }
  }

  private void drop(Socket socket) {
    open.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    partition(true);
    threads.shutdownNow();
  }
}
