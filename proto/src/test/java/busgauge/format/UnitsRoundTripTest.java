package busgauge.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is printed can be typed back, and no typing gives anything but a value or a message. */
class UnitsRoundTripTest {
  @Property(seed = "1", tries = 300)
  void aSizeReadsBackExactly(
      @ForAll @IntRange(max = 100_000) int count, @ForAll @IntRange(max = 32) int shift) {
    long bytes = (long) count << shift;
    assertThat(Units.parseSize(Units.size(bytes))).isEqualTo(bytes);
  }

  @Property(seed = "2", tries = 300)
  void aTimeReadsBackRoundedDownByLessThanHalf(
      @ForAll @LongRange(min = 1, max = 300_000_000_000L) long millis) {
    assertThat(Units.parseDuration(Units.duration(Duration.ofMillis(millis))).toMillis())
        .isBetween(millis / 2, millis);
  }

  @Property(seed = "3", tries = 200)
  void theUnitsOfATimeAddUp(
      @ForAll @IntRange(max = 99) int hours, @ForAll @IntRange(min = 1, max = 999) int minutes) {
    assertThat(Units.parseDuration(hours + "H " + minutes + " min"))
        .isEqualTo(Duration.ofHours(hours).plusMinutes(minutes));
  }

  @Property(seed = "4", tries = 200)
  void everySpellingOfAShareAgrees(@ForAll @IntRange(min = 1, max = 99) int percent) {
    assertThat(
            List.of(
                percent + "%",
                percent + " %",
                "0.%02d".formatted(percent),
                "0,%02d".formatted(percent)))
        .map(Units::parseShare)
        .containsOnly(percent / 100.0);
  }

  @Property(seed = "5", tries = 200)
  void aPrintedRateReadsBackToItsLastDigit(
      @ForAll @LongRange(min = 100_000_000, max = 9_000_000_000_000L) long rate) {
    assertThat(Units.parseRate(Units.gigabytes((double) rate) + " GB/s"))
        .isCloseTo((double) rate, within(5.1e6));
  }

  @ParameterizedTest
  @ValueSource(strings = {"50", "50Gb/s", "50Gbps", "GB/s", "-1GB/s"})
  void aRateThatMayBeInBitsOrHasNoUnitIsRefused(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Units.parseRate(text));
  }

  @Property(seed = "6", tries = 1000)
  void anyTypingGivesAValueOrAMessageThatQuotesIt(
      @ForAll
          @Chars({'0', '1', '9', '.', ',', ' ', '-', '%', 'e', 'm', 's', 'h', 'G', 'i', 'B', '/'})
          @StringLength(max = 8)
          String text) {
    List<Function<String, Object>> parsers =
        List.of(Units::parseSize, Units::parseDuration, Units::parseShare, Units::parseRate);
    for (Function<String, Object> parser : parsers) {
      Throwable refusal = catchThrowable(() -> assertThat(parser.apply(text)).isNotNull());
      if (refusal != null) {
        assertThat(refusal)
            .isExactlyInstanceOf(IllegalArgumentException.class)
            .hasMessageStartingWith("'");
      }
    }
  }
}
