package busgauge.collector.runtable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import busgauge.cli.CommandFailure;
import busgauge.collector.ingest.RunCheck;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.model.Fact;
import busgauge.v1.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunTableTest {
  private static final String CLEAN =
      """
      time,host,pci,card,driver,method,memory_flag,direction,size_bytes,bytes_per_second
      2026-11-22T08:15:00Z,gpu001,0000:17:00.0,H200,580.10,read_write,alloc_host_ptr,host_to_device,67108864,55450000000
      2026-11-22T08:15:00Z,gpu001,0000:17:00.0,H200,580.10,read_write,alloc_host_ptr,device_to_host,67108864,55480000000
      2026-11-22T08:30:00Z,gpu001,0000:17:00.0,H200,580.10,map,none,host_to_device,67108864,
      """;

  private static List<Run> read(String text) throws IOException {
    return read(text.getBytes(UTF_8), 1000);
  }

  private static List<Run> read(byte[] content, int rowsInMemory) throws IOException {
    Path file = Files.write(Files.createTempFile(Path.of("target"), "table", ".csv"), content);
    try (RunTable table = RunTable.read(file, new Times(null, ZoneOffset.UTC), rowsInMemory)) {
      List<Run> runs = new ArrayList<>();
      table.forEach(runs::add);
      return runs;
    } finally {
      Files.delete(file);
    }
  }

  private static String write(List<Run> runs) throws IOException {
    StringBuilder text = new StringBuilder();
    RunTableWriter writer = new RunTableWriter(text, List.of("rack"));
    for (Run run : runs) {
      writer.write(run);
    }
    return text.toString();
  }

  @Test
  void rowsOfOneTimeAndCardAreOneRunAndADriverStaysAsTyped() throws IOException {
    assertThat(read(CLEAN))
        .extracting(Run::getMeasurementsCount, run -> run.getCard().getDriver())
        .containsExactly(tuple(2, "580.10"), tuple(1, "580.10"));
  }

  static Stream<String> asPeopleSaveIt() {
    return Stream.of(
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\n" + CLEAN.replace(',', ';'),
        CLEAN.replace(',', '\t'),
        "November, lab 2\n,,,\n\n" + CLEAN.replace("\n", "\n,,,,,,,,,\n"),
        CLEAN.replace("memory_flag", "Memory Flag").replace("read_write", "READ_WRITE"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("55450000000", "\"55,450,000,000\"").replace("55480000000", "5.548E+10"),
        CLEAN.replace("2026-11-22T", "2026-11-22 ").replace(":00Z", ""),
        CLEAN.replace("2026-11-22T", "22.11.2026 ").replace("Z,", ","),
        CLEAN.replace("T08", "T09").replace("Z,", "+01:00,"),
        CLEAN.replace("0000:17:00.0", "17:00.0"),
        CLEAN + CLEAN);
  }

  @ParameterizedTest
  @MethodSource
  void asPeopleSaveIt(String saved) throws IOException {
    assertThat(read(saved)).isEqualTo(read(CLEAN));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "55480000000|fast|line 3, column bytes_per_second: 'fast' is not a number",
        "55480000000|55.48|looks like GB/s",
        "55480000000|55480|looks like GB/s or MB/s",
        "55480000000|-1|line 3, column bytes_per_second",
        "map|mmap|line 4, column method: 'mmap' is not one of",
        "2026-11-22T08:30:00Z|02/11/2026 08:30|--date-order",
        "device_to_host|host_to_device|line 2 gives another result",
        "driver|drv|the header lacks driver",
        "580.10,map|580,10,map|line 4"
      })
  void namesWhatIsWrong(String right, String wrong, String message) {
    assertThatThrownBy(() -> read(CLEAN.replace(right, wrong)))
        .isInstanceOf(BadTableException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "=cmd|' /C calc'!A0",
        "+1",
        "-x",
        "@SUM(A1)",
        "'quoted",
        " padded ",
        "<b>\"x\"</b>",
        "a,b;c",
        "#1",
        "Größe"
      })
  void exportedTextIsNoFormulaAndComesBackUnchanged(String name) throws IOException {
    Run run =
        new SimulatedCard(name, "0000:17:00.0", name, 5, 16)
            .run(Instant.parse("2026-11-02T00:00:00.123Z"), series -> 1);
    String text = write(List.of(run));
    assertThat(text).doesNotContainPattern(",\"?[=+@-]");
    assertThat(read(text))
        .map(back -> back.toBuilder().clearId().build())
        .containsExactly(run.toBuilder().clearId().build());
  }

  @Test
  void aTableLargerThanMemoryMayHaveItsRowsInAnyOrder() throws IOException {
    SimulatedCard card = new SimulatedCard("h", "0000:17:00.0", "Simulated", 5, 16);
    String text =
        write(
            IntStream.range(0, 20)
                .mapToObj(
                    i ->
                        card.run(Instant.parse("2026-11-02T00:00:00Z").plusSeconds(i), series -> 1))
                .toList());
    List<String> lines = new ArrayList<>(text.lines().toList());
    Collections.shuffle(lines.subList(1, lines.size()), new Random(1));
    assertThat(write(read(String.join("\n", lines).getBytes(UTF_8), 50)).lines())
        .containsExactlyInAnyOrderElementsOf(lines);
  }

  @Property(seed = "1", tries = 400)
  void aDamagedTableIsReadOrRefusedInWords(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] bytes = CLEAN.getBytes(UTF_8);
    for (int i = random.nextInt(4); i >= 0; i--) {
      bytes[random.nextInt(bytes.length)] =
          (byte) (random.nextBoolean() ? random.nextInt() : ",\"\n9-e.".charAt(random.nextInt(7)));
    }
    Throwable refusal =
        catchThrowable(() -> read(Arrays.copyOf(bytes, bytes.length - random.nextInt(40)), 1000));
    if (refusal != null) {
      assertThat(refusal).isInstanceOfAny(BadTableException.class, IOException.class);
      assertThat(CommandFailure.reason(refusal)).containsAnyOf("line ", "header", "UTF-8");
    }
  }

  @Test
  void aRowIsDataWhateverItsFirstCellIsAndACommentIsNot() throws IOException {
    assertThat(
            read(
                CLEAN.replaceAll("(?m)^time", "ticket,time").replaceAll("(?m)^2026", "#12,2026")
                    + "# the end\n"))
        .isEqualTo(read(CLEAN));
    assertThat(read(CLEAN.replace("2026-11-22T08:30", "#2026-11-22T08:30"))).hasSize(1);
  }

  @Test
  void aRunOfTooManySizesIsRefusedWhereItPassesTheLimit() {
    String sizes =
        IntStream.rangeClosed(1, 3000)
            .mapToObj(
                size -> "2026-11-23,h,gpu0,c,d,map,none,host_to_device," + size + ",5000000\n")
            .collect(joining());
    assertThatThrownBy(() -> read(CLEAN + sizes))
        .hasMessageContainingAll("line 517", "more than 512 measurements");
  }

  private static String odd(Random random) {
    List<String> parts =
        List.of(
            "#", "'", "\"", ",", ";", " ", "=", "-", "time", "null", "1", "é", "\u00a0", "\ufeff",
            "\u2003b", "a", "\\", "none");
    return random
        .ints(1 + random.nextInt(3), 0, parts.size())
        .mapToObj(parts::get)
        .collect(joining());
  }

  @Property(seed = "1", tries = 300)
  void whateverExportWritesImportReads(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Run.Builder run =
        new SimulatedMachine(odd(random) + "h" + odd(random), 2, odd(random), 5)
            .round(Instant.parse("2026-11-02T00:00:00.123Z"), series -> 1).get(0).toBuilder();
    run.setStatusValue(1 + random.nextInt(7))
        .setDetail(odd(random) + "\r\n" + odd(random))
        .getLabelsBuilder()
        .putValues("rack", "r" + odd(random));
    for (Fact fact : Fact.values()) {
      if (random.nextBoolean()) {
        fact.set(
            run,
            switch (fact.type()) {
              case TEXT -> odd(random);
              case WHOLE ->
                  String.valueOf(
                      fact == Fact.METHOD_VERSION
                          ? 1
                          : random.nextInt(9) == 0 ? -5 : random.nextInt(2000));
              case RATIO -> String.valueOf(Math.pow(random.nextDouble(), 20));
            });
      }
    }
    run.getMeasurementsBuilderList()
        .forEach(
            row ->
                row.setBytesPerSecond(Math.rint(Math.pow(10, 15 * random.nextDouble())))
                    .setSpreadRatio(random.nextInt(3000) / 1000.0)
                    .setNote(odd(random)));
    if (random.nextInt(4) == 0) {
      run.clearMeasurements();
    }
    assertThat(RunCheck.problem(run.build())).isEmpty();
    // 0.1.0 could store two runs of a card at one moment.
    assertThat(read(write(List.of(run.build(), run.build()))))
        .map(back -> back.toBuilder().clearId().build())
        .containsExactly(
            run.clearId().build(), run.setTimeUnixMillis(run.getTimeUnixMillis() + 1).build());
  }

  @Test
  void aFlagMayBeWrittenAsADecimal() throws IOException {
    String table = CLEAN.replace("\n", ",1.0\n").replaceFirst(",1\\.0\n", ",beside_job\n");
    assertThat(read(table)).hasSize(2).allMatch(run -> run.getConditions().getBesideJob());
  }
}
