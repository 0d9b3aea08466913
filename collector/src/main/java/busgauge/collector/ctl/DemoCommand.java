package busgauge.collector.ctl;

import busgauge.collector.runtable.RunTableWriter;
import busgauge.collector.simulate.DemoFleet;
import busgauge.v1.Run;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description =
        "Write the run table of a simulated fleet, in which a driver costs bandwidth, for 'replay'"
            + " or 'import'.")
final class DemoCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    RunTableWriter table = new RunTableWriter(out, DemoFleet.LABELS);
    for (Run run : DemoFleet.runsUntil(Instant.now().truncatedTo(ChronoUnit.MINUTES))) {
      table.write(run);
    }
    return out.checkError() ? 1 : 0;
  }
}
