package busgauge.exposition;

import java.util.Locale;

/** Every metric about the fleet. docs/metrics.md lists them, and a test holds it to this. */
public enum Metric {
  BANDWIDTH_BYTES_PER_SECOND("The rate of the card's latest measured run."),
  BANDWIDTH_SPREAD_RATIO("The interquartile range of that run's samples over their median."),
  BASELINE_BYTES_PER_SECOND("The best level that the series has held."),
  BASELINE_RATIO("The latest rate over the baseline."),
  PEER_RATIO("The latest pinned rate over the median baseline of like cards."),
  LINK_SHARE_RATIO("The latest pinned rate over the link's ceiling."),
  TRANSFER_LATENCY_SECONDS("The time of the smallest blocking transfer."),
  OVERLAP_RATIO("The share of a transfer that hides behind a kernel."),
  BUFFER_PLACEMENT_INFO("Where a buffer of this flag and size lives."),
  CARD_INFO("The facts of a card and its host."),
  CARD_STATUS("1, labelled with the status of the card's latest run."),
  CARD_LAST_MEASURED_TIMESTAMP_SECONDS("When the card's latest measured run began."),
  CARD_RUNS_TOTAL("Runs of the card, by status."),
  LINK_CEILING_BYTES_PER_SECOND("One direction's limit on the narrowest hop, under load."),
  LINK_ERRORS("AER errors on the PCIe path during the latest measured run."),
  LINK_ERRORS_SINCE_BOOT("AER errors on the PCIe path since the host booted."),
  LINK_REPLAYS_TOTAL("Packets that the card has had to send again."),
  PEER_COPY_STAGED(
      "1 where a copy to that card goes through the host's memory, and 0 where it is direct."),
  NVLINKS_ACTIVE("The card's NVLinks that are up."),
  NVLINK_ERRORS_TOTAL("Replays, recoveries and checksum errors on them."),
  HOST_LOAD_RATIO(
      "The share of the host's processors that other work used during the latest measured run."),
  OTHER_CARDS_ACTIVE("Other cards of the host that moved data during that run."),
  BESIDE_JOB("1 where that run was made beside a job."),
  CARD_TEMPERATURE_CELSIUS("At the latest run, measured or busy."),
  CARD_THROTTLED("1 for each reason that held the card's clocks down then."),
  ADVICE("1 for each topic on which a card has advice. No alert uses it."),
  SIZE_INFO("1 for each size of transfer, with its name for legends, such as 64MiB."),
  FINDING_OPEN("1 for each open finding of a card or a host, and for each pooled one."),
  FINDING_INFO("1 for each open finding, labelled with its id and the words of its alert."),
  FINDING_ONSET_TIMESTAMP_SECONDS("When the fault began."),
  FINDING_BEFORE_BYTES_PER_SECOND("The rate that is expected."),
  FINDING_AFTER_BYTES_PER_SECOND("The rate that is reached."),
  POOLED_FINDING_HOST("1 for each host that a pooled finding covers."),
  COLLECTOR_PAGES_INFO("1, labelled with the URL of the collector's pages."),
  HOST_ABSENT_UNTIL_TIMESTAMP_SECONDS("Until when a host is paused, or may stay off."),
  FLEET_FINDING_HOSTS("How many hosts an open fleet-wide finding covers."),
  HOST_LAST_CONTACT_TIMESTAMP_SECONDS("When the host's agent was last heard from."),
  AGENT_INFO("The release of the host's agent."),
  AGENT_CLOCK_OFFSET_SECONDS("How far the agent's clock is ahead of the collector's."),
  AGENT_SPOOLED_RUNS("Runs that wait in the agent's spool."),
  AGENT_DROPPED_RUNS_TOTAL("Runs that the agent has had to discard.");

  private final String help;

  Metric(String help) {
    this.help = help;
  }

  public String fullName() {
    return "busgauge_" + name().toLowerCase(Locale.ROOT);
  }

  String help() {
    return help;
  }
}
