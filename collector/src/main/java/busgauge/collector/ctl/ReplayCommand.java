package busgauge.collector.ctl;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;

import busgauge.cli.Output;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.judge.Judge;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.options.ThresholdOptions;
import busgauge.collector.runtable.RunTable;
import busgauge.collector.service.json.FindingJson;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.v1.EventType;
import busgauge.v1.FindingEvent;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "replay",
    description = "Run the collector's judge over a run table, and print what it would have found.")
final class ReplayCommand implements Callable<Integer> {
  @Mixin TableOptions table;
  @Mixin ThresholdOptions thresholds;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    // A table holds no heartbeats, so no agent in it can fall silent.
    Judge judge = new Judge(new Fleet(), thresholds.thresholds(Thresholds.DEFAULT.silentAfter()));
    Multiset<EventType> seen = EnumMultiset.create(EventType.class);
    try (RunTable runs = table.read()) {
      runs.forEach(
          run -> {
            for (FindingEvent event : judge.judge(run).events()) {
              seen.add(event.getType());
              if (output.json()) {
                output.print(FindingJson.of(event));
              } else {
                output.line(
                    FindingText.time(event.getTimeUnixMillis()) + " " + FindingText.line(event));
              }
            }
          });
      output.remark(
          Units.count(runs.size(), "run")
              + "; "
              + Units.count(seen.count(EVENT_TYPE_OPENED), "finding")
              + " opened, "
              + seen.count(EVENT_TYPE_CLOSED)
              + " closed");
    }
    return 0;
  }
}
