package busgauge.agent.cli;

import static java.util.Comparator.comparingDouble;

import busgauge.advice.AdviceText;
import busgauge.advice.NormalRate;
import busgauge.agent.doctor.Diagnosis;
import busgauge.agent.doctor.Observation;
import busgauge.cli.Output;
import busgauge.format.JsonObject;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.util.List;
import java.util.Optional;

/**
 * How {@code doctor}'s results are shown. Each JSON line has a level, a subject, a finding and a
 * remedy.
 */
final class DoctorView {
  private static final String INDENT = " ".repeat(9);
  private static final int WIDTH = 100;

  private DoctorView() {}

  static void print(Diagnosis card, Output output) {
    Observation seen =
        new Observation(
            card.changes().isEmpty() ? Observation.Level.OK : Observation.Level.NOTE,
            RunView.heading(card.run().getCard()),
            card.summary(),
            "");
    if (output.json()) {
      output.print(json(card, json("card", seen)));
      return;
    }
    print(seen, output);
    Table steps = new Table(" ", "STEP", ">GB/s", "BASIS", "NOTE");
    card.steps()
        .forEach(
            step ->
                steps.add(
                    INDENT.substring(2),
                    step.name(),
                    Double.isNaN(step.bytesPerSecond())
                        ? "-"
                        : Units.gigabytes(step.bytesPerSecond()),
                    word(step.basis()),
                    step.note()));
    steps.print(output.out());
    card.changes()
        .forEach(
            change -> {
              paragraph(INDENT, change.text(), output);
              paragraph(INDENT + "-> ", change.remedy(), output);
            });
  }

  /** Ends with the first problem, or else the change that would gain most. */
  static void printVerdict(
      List<Observation> seen, List<Diagnosis> cards, int unmeasured, Output output) {
    Observation verdict =
        seen.stream()
            .filter(each -> each.level() == Observation.Level.PROBLEM)
            .findFirst()
            .map(
                problem ->
                    Observation.problem(
                        "verdict",
                        "Mend this first. " + problem.subject() + ": " + problem.finding() + ".",
                        problem.remedy()))
            .or(() -> bestChange(cards))
            .orElseGet(() -> allWell(cards, unmeasured));
    if (output.json()) {
      output.print(json("verdict", verdict));
      return;
    }
    output.line("");
    paragraph("", verdict.finding(), output);
    if (!verdict.remedy().isEmpty()) {
      paragraph("-> ", verdict.remedy(), output);
    }
  }

  private static Optional<Observation> bestChange(List<Diagnosis> cards) {
    return cards.stream()
        .filter(card -> !card.changes().isEmpty() && card.changes().get(0).gainRatio() > 0)
        .max(comparingDouble(card -> card.changes().get(0).gainRatio()))
        .map(
            card -> {
              Diagnosis.Change best = card.changes().get(0);
              return Observation.note(
                  "verdict",
                  "The change that would gain most"
                      + (best.gainRatio() >= 0.01
                          ? ", about " + Units.percent(best.gainRatio()) + ","
                          : "")
                      + " concerns "
                      + card.run().getCard().getPci()
                      + ". "
                      + best.text(),
                  best.remedy());
            });
  }

  private static Observation allWell(List<Diagnosis> cards, int unmeasured) {
    if (cards.isEmpty() || unmeasured > 0) {
      return Observation.note(
          "verdict",
          cards.isEmpty()
              ? "No card was measured, so nothing can be said about bandwidth."
              : "Nothing is wrong with the cards that were measured, but "
                  + Units.count(unmeasured, "card")
                  + " could not be.",
          "");
    }
    return Observation.ok(
        "verdict",
        cards.stream().allMatch(card -> NormalRate.of(card.run()).isPresent())
            ? "Nothing is wrong. "
                + (cards.size() == 1 ? "The card is" : "All " + cards.size() + " cards are")
                + " as fast as such cards should be."
            : "Nothing is wrong that doctor can see. All transfers arrived whole, but no normal"
                + " rate is known for a card that PCIe does not limit.");
  }

  static void print(Observation seen, Output output) {
    if (output.json()) {
      output.print(json("check", seen));
      return;
    }
    paragraph(
        Strings.padEnd(word(seen.level()), INDENT.length(), ' '),
        seen.subject() + ": " + seen.finding(),
        output);
    if (!seen.remedy().isEmpty()) {
      paragraph(INDENT + "-> ", seen.remedy(), output);
    }
  }

  /** Wraps the text, and indents its later lines as far as the lead reaches. */
  private static void paragraph(String lead, String text, Output output) {
    StringBuilder line = new StringBuilder(lead);
    for (String word : Splitter.on(' ').split(text)) {
      if (line.length() > lead.length() && line.length() + word.length() > WIDTH) {
        output.line(line.toString().stripTrailing());
        line = new StringBuilder(" ".repeat(lead.length()));
      }
      line.append(word).append(' ');
    }
    output.line(line.toString().stripTrailing());
  }

  private static JsonObject json(String type, Observation seen) {
    return new JsonObject()
        .put("type", type)
        .put("level", word(seen.level()))
        .put("subject", seen.subject())
        .put("finding", seen.finding())
        .put("remedy", seen.remedy());
  }

  private static JsonObject json(Diagnosis card, JsonObject line) {
    double ceiling = Pcie.ceiling(card.run().getLink());
    Optional<NormalRate> normal = NormalRate.of(card.run());
    Headline.DIRECTIONS.forEach(
        direction ->
            line.put(
                Vocabulary.DIRECTION.word(direction) + "_bytes_per_second",
                Math.round(Headline.of(card.run(), direction).getBytesPerSecond())));
    return line.put("pci", card.run().getCard().getPci())
        .put(
            "normal_low_bytes_per_second",
            normal.map(rate -> Math.round(rate.low() * ceiling)).orElse(null))
        .put(
            "normal_high_bytes_per_second",
            normal.map(rate -> Math.round(rate.high() * ceiling)).orElse(null))
        .put(
            "steps",
            card.steps().stream()
                .map(
                    step ->
                        new JsonObject()
                            .put("name", step.name())
                            .put(
                                "bytes_per_second",
                                !Double.isNaN(step.bytesPerSecond()),
                                Math.round(step.bytesPerSecond()))
                            .put("basis", word(step.basis()))
                            .put("note", step.note()))
                .toList())
        .put(
            "changes",
            card.changes().stream()
                .map(
                    change ->
                        new JsonObject()
                            .put("topic", change.topic())
                            .put("text", change.text())
                            .put("remedy", change.remedy())
                            .put("gain_ratio", Math.rint(change.gainRatio() * 100) / 100))
                .toList())
        .put("advice", card.advice().stream().map(AdviceText::json).toList());
  }

  private static String word(Enum<?> value) {
    return Ascii.toLowerCase(value.name());
  }
}
