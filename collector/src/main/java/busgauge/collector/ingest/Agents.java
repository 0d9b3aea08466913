package busgauge.collector.ingest;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;

/** The agents that are connected to this collector. Thread-safe. */
public final class Agents {
  private final SetMultimap<String, AgentStream> byHost = HashMultimap.create();

  synchronized void add(String host, AgentStream stream) {
    byHost.put(host, stream);
  }

  synchronized void remove(String host, AgentStream stream) {
    byHost.remove(host, stream);
  }

  public synchronized int count() {
    return byHost.size();
  }

  /** False where the host is not connected. */
  @CanIgnoreReturnValue
  public boolean measureNow(String host, String pci) {
    List<AgentStream> streams = streamsOf(host);
    streams.forEach(stream -> stream.measureNow(pci));
    return !streams.isEmpty();
  }

  /** A copy, since a stream's lock is taken before this one and never after. */
  private synchronized List<AgentStream> streamsOf(String host) {
    return List.copyOf(byHost.get(host));
  }
}
