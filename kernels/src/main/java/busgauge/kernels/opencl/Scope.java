package busgauge.kernels.opencl;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayDeque;
import java.util.Deque;

/** Closes what it was given, last first. */
public final class Scope implements Resource {
  private final Deque<Resource> resources = new ArrayDeque<>();

  @CanIgnoreReturnValue
  public <T extends Resource> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  @Override
  public void close() {
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }
}
