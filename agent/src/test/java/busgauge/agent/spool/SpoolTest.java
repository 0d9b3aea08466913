package busgauge.agent.spool;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.v1.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest {
  @TempDir Path state;

  private static Run run(String id) {
    return Run.newBuilder().setId(id).setHost("gpu001").setDetail("some detail").build();
  }

  private static List<String> ids(Spool spool) {
    return Stream.iterate(
            spool.after(-1),
            Optional::isPresent,
            entry -> spool.after(entry.orElseThrow().sequence()))
        .map(entry -> entry.orElseThrow().run().getId())
        .toList();
  }

  @Test
  void keepsWhatIsUnacknowledgedAcrossARestart() throws IOException {
    try (Spool spool = new Spool(state, Units.MIB)) {
      Stream.of("a", "b", "c").map(SpoolTest::run).forEach(spool::add);
      spool.remove(spool.after(-1).orElseThrow().sequence());
    }
    Files.writeString(state.resolve("spool/0000000000000004.run.tmp"), "torn");
    try (Spool spool = new Spool(state, Units.MIB)) {
      spool.add(run("d"));
      assertThat(ids(spool)).containsExactly("b", "c", "d");
      assertThat(spool.dropped()).isZero();
    }
  }

  @Test
  void dropsTheOldestAtItsLimitAndRemembersHowMany() throws IOException {
    try (Spool spool = new Spool(state, 8192)) {
      Stream.of("a", "b", "c", "d", "e").map(SpoolTest::run).forEach(spool::add);
    }
    try (Spool spool = new Spool(state, 8192)) {
      assertThat(ids(spool)).containsExactly("d", "e");
      assertThat(spool.dropped()).isEqualTo(3);
    }
  }

  @Test
  void countsARunThatCannotBeWritten() throws IOException {
    try (Spool spool = new Spool(state, Units.MIB)) {
      Path obstacle = Files.createDirectory(state.resolve("spool/0000000000000001.run"));
      spool.add(run("lost"));
      Files.delete(obstacle);
      spool.add(run("kept"));
      assertThat(ids(spool)).containsExactly("kept");
      assertThat(spool.dropped()).isOne();
    }
  }

  @Property(seed = "1", tries = 40)
  void aDamagedFileIsSetAsideAndBlocksNoOther(
      @ForAll @IntRange(max = 30) int place,
      @ForAll @IntRange(max = 7) int bit,
      @ForAll boolean cut)
      throws IOException {
    Path folder = Files.createTempDirectory(Path.of("target"), "spool");
    try (Spool spool = new Spool(folder, Units.MIB)) {
      Stream.of("a", "b").map(SpoolTest::run).forEach(spool::add);
      Path first = folder.resolve("spool/0000000000000001.run");
      byte[] bytes = Files.readAllBytes(first);
      bytes[place] ^= (byte) (1 << bit);
      Files.write(first, cut ? Arrays.copyOf(bytes, place) : bytes);
      assertThat(ids(spool)).containsExactly("b");
      assertThat(spool.dropped()).isOne();
      assertThat(KernelFiles.list(folder.resolve("rejected"))).hasSize(1);
    }
  }
}
