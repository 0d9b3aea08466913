package busgauge.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.model.Pcie;
import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  @ParameterizedTest
  @CsvSource({
    "64MiB, 67108864",
    "64 mib, 67108864",
    "1.5GB, 1500000000",
    "131135488, 131135488",
    "4B, 4"
  })
  void readsSizes(String text, long bytes) {
    assertThat(Units.parseSize(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "64M", "-1", "lots", "0.3B", "999999999999999999GiB", "1,5GB"})
  void namesASizeThatItCannotRead(String text) {
    assertThatThrownBy(() -> Units.parseSize(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("'" + text + "'");
  }

  @Property(seed = "1", tries = 200)
  void readsBackEverySizeThatItWrites(
      @ForAll @LongRange(min = 1, max = 1L << 20) long count,
      @ForAll @IntRange(max = 31) int shift) {
    assertThat(Units.parseSize(Units.size(count << shift))).isEqualTo(count << shift);
  }

  @ParameterizedTest
  @CsvSource({"15m, PT15M", "1h30m, PT1H30M", "1.5 H, PT1H30M", "250ms, PT0.25S", "7d, PT168H"})
  void readsTimes(String text, Duration time) {
    assertThat(Units.parseDuration(text)).isEqualTo(time);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "15", "0s", "-5m", "5 fortnights", "15m x", "99999d"})
  void refusesOtherTimes(String text) {
    assertThatThrownBy(() -> Units.parseDuration(text)).hasMessageContaining("as in 15m");
  }

  @ParameterizedTest
  @CsvSource({
    "17:00.0, 0000:17:00.0",
    "00000000:CA:00.0, 0000:ca:00.0",
    "10000:01:00.0, 10000:01:00.0"
  })
  void spellsAddressesAsSysfsDoes(String text, String address) {
    assertThat(Pcie.address(text)).contains(address);
  }
}
