package busgauge.collector.service;

import static busgauge.v1.Verdict.VERDICT_NO_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.judge.Replayed;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.WithCore;
import busgauge.collector.service.qualify.Qualifier;
import busgauge.model.Vocabulary;
import busgauge.v1.Comparison;
import busgauge.v1.Finding;
import busgauge.v1.HostStatus;
import busgauge.v1.QualifyRequest;
import busgauge.v1.Run;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Constructed run tables, with the findings and comparisons that {@code cases/answers.jsonl} wants
 * of each.
 */
class AnswersTest extends WithCore {
  static Stream<Named<JsonNode>> answers() throws IOException {
    return Files.readAllLines(Path.of("src/test/resources/cases/answers.jsonl")).stream()
        .map(Result::parse)
        .map(answer -> Named.of(answer.get("file").asText(), answer));
  }

  @ParameterizedTest
  @MethodSource("answers")
  void endsWithTheRightFindingsAndComparisons(JsonNode answer) throws IOException {
    core.load(Replayed.read("cases/" + answer.get("file").asText()));
    String why = answer.get("why").asText();
    List<Finding> open = core.openFindings();
    if (answer.has("open")) {
      List<Finding> own = open.stream().filter(finding -> !finding.getHost().isEmpty()).toList();
      assertThat(own.stream().map(Finding::getHost).distinct())
          .as(why)
          .containsExactlyInAnyOrderElementsOf(answer.get("open")::fieldNames);
      for (Finding finding : own) {
        List<String> allowed = texts(answer.get("open").get(finding.getHost()));
        assertThat(Vocabulary.CAUSE.word(finding.getCause()))
            .as(why)
            .matches(cause -> allowed.isEmpty() || allowed.contains(cause));
      }
    }
    List<String> culprits =
        open.stream()
            .filter(finding -> finding.getHost().isEmpty())
            .map(Finding::getCulprit)
            .toList();
    if (answer.path("fleet").isArray()) {
      assertThat(culprits).as(why).isEqualTo(texts(answer.get("fleet")));
    } else if (answer.has("fleet")) {
      assertThat(culprits).as(why).hasSize(answer.get("fleet").asInt());
    }
    for (JsonNode trial : answer.path("compare")) {
      Comparison result =
          core.compare(trial.get(0).asText(), trial.get(1).asText(), trial.get(2).asText());
      assertThat(result.getVerdict())
          .as("%s %s", why, result.getNotesList())
          .isEqualTo(trial.get(3).asBoolean() ? VERDICT_NO_REGRESSION : VERDICT_REGRESSION);
    }
    answer
        .path("qualify")
        .properties()
        .forEach(
            host ->
                assertThat(
                        new Qualifier(core.ledger.snapshot(), Thresholds.DEFAULT)
                            .qualify(QualifyRequest.newBuilder().addHosts(host.getKey()).build())
                            .getHosts(0)
                            .getReasonsList())
                    .as(why)
                    .matches(reasons -> reasons.isEmpty() == host.getValue().asBoolean()));
    if (answer.has("flagged")) {
      assertThat(core.services.status().of(List.of()).getHostsList())
          .filteredOn(
              host ->
                  host.getCardsList().stream()
                      .anyMatch(card -> card.getFindingsCount() + card.getAdviceCount() > 0))
          .map(HostStatus::getHost)
          .containsExactlyInAnyOrderElementsOf(texts(answer.get("flagged")));
    }
    assertThat(core.rejudge().events()).isEmpty();
  }

  @Test
  void aComparisonKeepsUnlikePairsApart() throws IOException {
    core.load(Replayed.read("cases/driver-slows-nvlink-pair.csv.gz"));

    assertThat(core.compare("driver", "d1", "d2").getRowsList())
        .filteredOn(row -> row.getVerdict() == VERDICT_REGRESSION)
        .isNotEmpty()
        .allMatch(
            row ->
                row.getBaseBytesPerSecond() > 52e9
                    && row.getCandidateBytesPerSecond() < 14e9
                    && row.getCard().startsWith("from 0000:"));
  }

  @Test
  void aCardThatLoadKeepsExcusingIsPendingWithTheReasonAndThenHasAFinding() throws IOException {
    List<Run> runs = Replayed.read("cases/load-excuses-for-ever.csv.gz");
    core.load(runs.subList(0, 3 * 24 * 4));

    assertThat(core.services.status().of(List.of("load", "neighbour")).getHostsList())
        .map(host -> Severity.state(host) + ": " + host.getCards(0).getPendingReason())
        .allMatch(line -> line.startsWith("pending: it has had no usable figure for 2d"))
        .anyMatch(line -> line.contains("32.") && line.contains("other work was using the host"))
        .anyMatch(line -> line.contains("another card was moving data"));

    core.load(runs.subList(3 * 24 * 4, 3 * 24 * 10));
    assertThat(core.openFindings())
        .map(finding -> finding.getHost() + " " + Vocabulary.KIND.word(finding.getKind()))
        .containsExactly("control drop", "load unmeasured", "neighbour unmeasured");
  }

  private static List<String> texts(JsonNode array) {
    return Streams.stream(array).map(JsonNode::asText).toList();
  }

  @Test
  void theCardThatLostTwoNvLinksIsNamedAndNotItsNeighbours() throws IOException {
    core.load(Replayed.read("cases/two-nvlinks-down-born.csv.gz"));
    assertThat(core.openFindings())
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.getPci()).isEqualTo("0000:37:00.0");
              assertThat(finding.getEvidence())
                  .startsWith("The card 0000:37:00.0 has 4 NVLinks up, against 6");
            });
  }
}
