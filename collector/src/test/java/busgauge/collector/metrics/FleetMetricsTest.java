package busgauge.collector.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.ingest.Importer;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.protobuf.UnknownFieldSet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class FleetMetricsTest extends WithCore {
  private List<String> scrape() throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    new FleetMetrics(core.services.status().advice(), core.clock, () -> "")
        .collect(core.ledger.snapshot(), new Shard(0, 1))
        .write(text);
    return text.toString(UTF_8).lines().toList();
  }

  @Test
  void aFindingIsASampleUntilItsHostIsRetired() throws IOException {
    fleetWithABadDriver();
    assertThat(scrape())
        .contains(
            "busgauge_fleet_finding_hosts{kind=\"drop\",cause=\"driver\",culprit=\"575.51.03\"} 3",
            "busgauge_finding_open{kind=\"drop\",cause=\"driver\",culprit=\"575.51.03\",host=\"h1\",pci=\"0000:17:00.0\",card=\"Simulated\"}"
                + " 1");
    core.retire("h1", "");
    assertThat(scrape()).isNotEmpty().noneMatch(line -> line.contains("\"h1\""));
  }

  @Test
  void seriesThatDifferOnlyInAFieldOfALaterReleaseAreStoredButNotShown() throws IOException {
    Run.Builder run = Lab.card("h1").run(core.now, series -> 1).toBuilder();
    for (int peer = 1; peer <= 2; peer++) {
      Measurement.Builder later = run.getMeasurements(0).toBuilder();
      later
          .getSeriesBuilder()
          .setUnknownFields(
              UnknownFieldSet.newBuilder()
                  .addField(99, UnknownFieldSet.Field.newBuilder().addVarint(peer).build())
                  .build());
      run.addMeasurements(later);
    }
    new Importer(core.ledger).store(Core.ADA, List.of(run.build()));
    assertThat(core.runs().getRunsList()).containsExactly(run.build());
    assertThat(scrape())
        .doesNotHaveDuplicates()
        .anyMatch(line -> line.startsWith("busgauge_bandwidth_bytes_per_second{"));
  }
}
