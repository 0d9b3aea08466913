package busgauge.collector.web;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.service.HostNames;
import busgauge.v1.FleetStatus;
import busgauge.v1.HistoryRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

class PagesTest extends WithCore {
  @Test
  void theFleetPageShowsASharedCauseOnceUntilASearchAsksForItsCards() {
    fleetWithABadDriver();
    FleetStatus fleet = core.services.status().of(new HostNames(List.of()));
    assertThat(FleetPage.render(fleet, "", core.now))
        .contains("3 hosts", "4 hosts, 4 cards")
        .doesNotContain("fell 14%");
    assertThat(FleetPage.render(fleet, "H2 drop", core.now)).contains("1 host, 1 card", "fell 14%");
  }

  @Test
  void aRetiredCardStillHasAReportInWhichNamesStayText() {
    core.rounds(3, List.of(Lab.card("<i>")));
    core.services.actions().retire(Core.ADA, Core.target("<i>", ""), "");
    String report =
        Pages.of(core.services)
            .report(HistoryRequest.newBuilder().setTarget(Core.target("<i>", "")).build());
    assertThat(report).contains("&lt;i&gt;", "retired", "3 measured").doesNotContain("<i>");
  }
}
