package busgauge.collector.web;

import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import busgauge.v1.Run;
import java.util.List;
import java.util.Optional;

/** The PCIe path, from the root port to the card. */
record PathView(String root, List<Step> steps, String summary) {
  /** A link, and the device at its lower end. */
  record Step(
      String link, String capable, String remark, boolean degraded, String role, String device) {}

  static Optional<PathView> of(Run run) {
    Link link = run.getLink();
    if (!link.hasGeneration()) {
      return Optional.empty();
    }
    // A run table may know the narrowest link and nothing of the hops.
    List<Hop> hops =
        link.getHopsCount() > 0
            ? link.getHopsList()
            : List.of(
                Hop.newBuilder()
                    .setDownstream(run.getCard().getPci())
                    .setGeneration(link.getGeneration())
                    .setWidth(link.getWidth())
                    .setCapableGeneration(link.getCapableGeneration())
                    .setCapableWidth(link.getCapableWidth())
                    .build());
    boolean real = Pcie.carriesTheData(link, run.getMeasurementsList());
    String summary =
        real
            ? "The narrowest hop allows "
                + Units.gigabytes(Pcie.ceiling(link))
                + " GB/s each way before packet overhead; a healthy card reaches 75 to 92% of that."
            : "Transfers beat this link's ceiling, so it is not the path that the data takes.";
    return Optional.of(
        new PathView(
            hops.get(0).getUpstream(),
            hops.stream()
                .map(
                    hop ->
                        step(
                            hop,
                            link,
                            real,
                            hops.size() > 1,
                            hop.getDownstream().equals(run.getCard().getPci())))
                .toList(),
            summary));
  }

  private static Step step(Hop hop, Link link, boolean real, boolean several, boolean card) {
    boolean below =
        Pcie.ceiling(hop.getGeneration(), hop.getWidth())
            < Pcie.ceiling(hop.getCapableGeneration(), hop.getCapableWidth());
    return new Step(
        Pcie.describe(hop.getGeneration(), hop.getWidth()),
        below ? Pcie.describe(hop.getCapableGeneration(), hop.getCapableWidth()) : "",
        hop.getInsideCard()
            ? "inside the card"
            : hop.getNominal() ? "no real link" : (hop.getLimiting() && several) ? "narrowest" : "",
        below && real && Pcie.degraded(link) && !hop.getInsideCard() && !hop.getNominal(),
        card ? "card" : "switch",
        hop.getDownstream());
  }
}
