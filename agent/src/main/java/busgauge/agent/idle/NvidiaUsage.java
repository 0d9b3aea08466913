package busgauge.agent.idle;

import busgauge.agent.probe.Probes;
import busgauge.format.Units;
import busgauge.probe.CardProcess;
import busgauge.probe.CardUse;
import busgauge.v1.Card;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;

/** Judges an NVIDIA card's processes, utilisation and memory together; none of them tells alone. */
record NvidiaUsage(Probes probes, NvidiaSmi smi, Runnable pause) implements UsageCheck {
  /** Less than any compute context takes, and more than the driver keeps on an idle card. */
  private static final long CONTEXT_BYTES = 200 * Units.MIB;

  /** Desktop programs that hold a compute context for video coding or effects while idle. */
  private static final Pattern DESKTOP =
      Pattern.compile(
          "(.*/)?(gnome-|kwin|plasmashell|Xorg|Xwayland|xdg-desktop|snapd-desktop|nautilus|ptyxis|chrom|firefox).*");

  /**
   * It stays when its clients have gone, and they are listed themselves. The kernel cuts its name
   * short.
   */
  private static final Pattern MPS_SERVER =
      Pattern.compile("(.*/)?nvidia-cuda-mps(-server)?( .*)?");

  /** Models whose memory is a NUMA node of the host, which nvidia-smi does not say. */
  private static final Pattern GRACE = Pattern.compile(".*\\bG[HB]\\d+.*");

  @Override
  public Usage usage(Card card, Usage.Moment moment, long probePid) {
    Optional<CardUse> fromProbe =
        moment == Usage.Moment.BEFORE
            ? probes.readUse(card.getPci())
            : probes.reportedUse(card.getPci());
    if (fromProbe.isPresent()) {
      // The probe reports until its last moment, so its last report also serves for afterwards.
      return judge(
          card, fromProbe.get(), moment == Usage.Moment.BEFORE ? moment : Usage.Moment.DURING);
    }
    if (moment == Usage.Moment.DURING) {
      // Starting nvidia-smi at every look would take a whole processor.
      pause.run();
      if (probes.reportedUse(card.getPci()).isPresent()) {
        return usage(card, moment, probePid);
      }
    }
    try {
      return judge(
          card,
          smi.read(card.getPci()).toBuilder().setProbeContexts(moment.ownContexts()).build(),
          moment);
    } catch (IOException e) {
      return Usage.unknown("nvidia-smi: " + e.getMessage());
    }
  }

  static Usage judge(Card card, CardUse use, Usage.Moment moment) {
    // Counted, not matched by id: in a container the driver's process ids are not ours.
    long jobs =
        use.getProcessesList().stream().filter(NvidiaUsage::isJob).count() - use.getProbeContexts();
    if (jobs > 0) {
      return Usage.busy("the card has " + jobs + " compute process" + (jobs == 1 ? "" : "es"));
    }
    boolean memoryTells =
        use.hasUsedBytes() && !use.getMemoryIsHosts() && !GRACE.matcher(card.getName()).matches();
    // During a run the probe's own memory must be accounted for before any is unexplained.
    boolean accounted =
        moment != Usage.Moment.DURING
            || (use.getSettled()
                && jobs == 0
                && use.getProcessesList().stream()
                    .allMatch(process -> process.getMemoryBytes() > 0));
    long unexplained =
        use.getUsedBytes()
            - use.getProcessesList().stream().mapToLong(CardProcess::getMemoryBytes).sum();
    // Beside a desktop, the driver's own framebuffers belong to no process.
    boolean desktop = use.getProcessesList().stream().anyMatch(CardProcess::getGraphics);
    if (memoryTells && accounted && unexplained > (desktop ? 3 : 1) * CONTEXT_BYTES) {
      return Usage.busy(
          unexplained / Units.MIB
              + " MiB of the card are held by processes that are hidden from the agent");
    }
    if (moment == Usage.Moment.DURING) {
      return Usage.IDLE;
    }
    // With no process and no memory in use, utilisation is left over from work that has ended.
    if (moment == Usage.Moment.BEFORE
        && use.getUtilisationPercent() >= Usage.BUSY_PERCENT
        && (use.getProcessesCount() > 0 || !memoryTells)) {
      return Usage.busy("the card is " + use.getUtilisationPercent() + "% utilised");
    }
    if (!use.hasUsedBytes() && !use.hasUtilisationPercent()) {
      return Usage.unknown("the driver reports neither memory nor utilisation");
    }
    if (use.getProhibited()) {
      return Usage.busy("the card's compute mode is Prohibited");
    }
    return use.getExclusive()
        ? new Usage(Usage.State.EXCLUSIVE, "exclusive-process mode")
        : Usage.IDLE;
  }

  private static boolean isJob(CardProcess process) {
    return process.getCompute()
        && !isMpsServer(process)
        && !(process.getGraphics() && DESKTOP.matcher(process.getName()).matches());
  }

  static boolean isMpsServer(CardProcess process) {
    return MPS_SERVER.matcher(process.getName()).matches();
  }
}
