package busgauge.collector.rig;

import busgauge.client.Route;
import busgauge.v1.ListRunsRequest;
import busgauge.v1.OperatorGrpc;
import busgauge.v1.Run;
import busgauge.v1.RunPage;
import com.google.common.collect.Iterables;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads back what a collector has. */
public final class Stored {
  private Stored() {}

  public static List<Run> runs(Route route) throws IOException {
    return runsSince(route, 0);
  }

  public static List<Run> runsSince(Route route, long unixMillis) throws IOException {
    ManagedChannel channel = route.open();
    try {
      List<Run> runs = new ArrayList<>();
      RunPage page;
      do {
        page =
            OperatorGrpc.newBlockingStub(channel)
                .listRuns(
                    ListRunsRequest.newBuilder()
                        .setSinceUnixMillis(unixMillis)
                        .setAfter(Iterables.getLast(runs, Run.getDefaultInstance()))
                        .build());
      } while (runs.addAll(page.getRunsList()));
      return runs;
    } finally {
      channel.shutdownNow();
    }
  }
}
