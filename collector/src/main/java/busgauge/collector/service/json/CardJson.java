package busgauge.collector.service.json;

import busgauge.advice.AdviceText;
import busgauge.collector.service.Findings;
import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.model.Vocabulary;
import busgauge.v1.CardStatus;
import busgauge.v1.HostStatus;
import com.google.common.collect.ImmutableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A card's status, as JSON. */
public final class CardJson {
  private CardJson() {}

  /** An object for each card, or one for a host that has none. */
  public static Stream<JsonObject> of(HostStatus host) {
    return Findings.rows(host).stream().map(card -> of(host, card));
  }

  /** The empty card stands for a host that has none. */
  public static JsonObject of(HostStatus host, CardStatus card) {
    JsonObject json =
        new JsonObject()
            .put("type", "card")
            .put("host", host.getHost())
            .put("pci", card.getCard().getPci())
            .put("uuid", card.getCard().getUuid())
            .put("card", card.getCard().getName())
            .put("driver", card.getCard().getDriver())
            .put("health", Vocabulary.HEALTH.word(Severity.of(host, card)))
            .put("status", Vocabulary.STATUS.word(card.getStatus()))
            .put("detail", card.getDetail())
            .put(
                "measured",
                card.getMeasuredUnixMillis() > 0,
                FindingText.time(card.getMeasuredUnixMillis()))
            .put(
                "last_contact",
                host.getLastContactUnixMillis() > 0,
                FindingText.time(host.getLastContactUnixMillis()))
            .put("link_gen", card.getLink().hasGeneration(), card.getLink().getGeneration())
            .put("link_width", card.getLink().hasWidth(), card.getLink().getWidth());
    ImmutableMap.of("host_to_device", card.getToDevice(), "device_to_host", card.getToHost())
        .forEach(
            (direction, level) ->
                json.put(
                        direction + "_bytes_per_second",
                        level.getBytesPerSecond() > 0,
                        Math.round(level.getBytesPerSecond()))
                    .put(
                        direction + "_baseline_bytes_per_second",
                        level.getBaselineBytesPerSecond() > 0,
                        Math.round(level.getBaselineBytesPerSecond())));
    json.put("state", Severity.state(host, card))
        .put("pending_reason", card.getPendingReason())
        .put("watched", card.getWatched())
        .put("beside_job", card.getBesideJob())
        .put("serial", card.getCard().getSerial())
        .put("labels", new TreeMap<>(host.getLabelsMap()))
        .put(
            "absent_until",
            host.hasAbsence(),
            FindingText.time(host.getAbsence().getUntilUnixMillis()))
        .put("pause", host.getAbsence().hasPause(), ActionJson.of(host.getAbsence().getPause()))
        .put(
            "accepted",
            card.getAcceptedList().stream()
                .map(
                    accepted ->
                        ActionJson.of(accepted.getAction())
                            .put(
                                "findings",
                                accepted.getFindingsList().stream().map(FindingJson::of).toList()))
                .toList());
    return json.put("advice", card.getAdviceList().stream().map(AdviceText::json).toList())
        .put("findings", Findings.of(host, card).stream().map(FindingJson::of).toList());
  }
}
