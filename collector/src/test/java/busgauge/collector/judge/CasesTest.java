package busgauge.collector.judge;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Result;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Constructed run tables, each of which stands for a kind of fault or of harmless event. */
class CasesTest {
  static Stream<JsonNode> expected() throws IOException {
    return Files.readAllLines(Path.of("src/test/resources/cases/expected.jsonl")).stream()
        .map(Result::parse);
  }

  private static Script judge(String name) throws IOException {
    return Replayed.judge(Replayed.read("cases/" + name));
  }

  @ParameterizedTest
  @MethodSource("expected")
  void endsWithTheExpectedFindings(JsonNode table) throws IOException {
    List<String> wanted = new ArrayList<>();
    table
        .get("expect")
        .forEach(
            each ->
                wanted.add(
                    each.get("host").asText()
                        + " "
                        + each.get("pci").asText()
                        + " "
                        + each.get("cause").asText()));
    assertThat(Replayed.open(judge(table.get("file").asText())))
        .containsExactlyInAnyOrderElementsOf(wanted);
  }

  @Test
  void flickersAndSlowBirthsAreFoundAndGainsMakeNoBaseline() throws IOException {
    Script script = judge("flicker-and-gains.csv.gz");
    assertThat(Replayed.open(script))
        .map(line -> line.replaceFirst(" .* ", " "))
        .containsExactly(
            "born0 unknown",
            "born1 unknown",
            "born2 unknown",
            "born3 unknown",
            "flicker unknown",
            "late driver");
    assertThat(script.news()).noneMatch(line -> line.matches(".* (lucky|ratchet|rollback) .*"));
  }

  @Test
  void aCardVanishesThoughAnotherHostHasItsUuid() throws IOException {
    assertThat(judge("uuid-shared-by-hosts.csv.gz").news())
        .contains("opened h0 vanished unknown")
        .noneMatch(line -> line.startsWith("closed"));
  }

  @Test
  void anOddRunBlindsNoCard() throws IOException {
    assertThat(judge("odd-runs.csv.gz").news())
        .containsExactlyInAnyOrder(
            "opened control drop unknown",
            "opened sweep drop unknown",
            "opened spread drop unknown");
  }

  @Test
  void aHashInTheFirstCellDropsNoRow() throws IOException {
    assertThat(Replayed.read("cases/hash-in-first-cell.csv.gz")).hasSize(10);
    assertThat(judge("hash-in-first-cell.csv.gz").news())
        .singleElement()
        .asString()
        .startsWith("opened gpu001 drop");
  }
}
