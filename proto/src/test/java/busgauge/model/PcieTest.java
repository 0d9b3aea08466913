package busgauge.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import busgauge.v1.Direction;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Series;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PcieTest {
  private static Link link(int generation, int width, int capableGeneration, int capableWidth) {
    return Link.newBuilder()
        .setGeneration(generation)
        .setWidth(width)
        .setCapableGeneration(capableGeneration)
        .setCapableWidth(capableWidth)
        .build();
  }

  private static Measurement rate(Direction direction, double bytesPerSecond) {
    return Measurement.newBuilder()
        .setSeries(Series.newBuilder().setDirection(direction))
        .setBytesPerSecond(bytesPerSecond)
        .build();
  }

  @ParameterizedTest
  @CsvSource({
    "1, 2.5, 8, 10",
    "2, 5, 8, 10",
    "3, 8, 128, 130",
    "4, 16, 128, 130",
    "5, 32, 128, 130",
    "6, 64, 242, 256"
  })
  void aCeilingIsTheSignallingRateLessItsCoding(
      int generation, double gigatransfers, int data, int coded) {
    assertThat(Pcie.ceiling(generation, 16))
        .isCloseTo(16 * gigatransfers * 1e9 / 8 * data / coded, withinPercentage(0.1));
  }

  @ParameterizedTest
  @CsvSource({"0, 16", "7, 16", "4, 0", "-1, -1"})
  void anUnknownLinkHasNoCeilingAndIsNotDegraded(int generation, int width) {
    assertThat(Pcie.ceiling(generation, width)).isNaN();
    assertThat(Pcie.degraded(link(generation, width, 5, 16))).isFalse();
  }

  @Property(seed = "1", tries = 200)
  void losingLanesOrAGenerationDegradesALink(
      @ForAll @IntRange(min = 2, max = 6) int generation,
      @ForAll @IntRange(min = 1, max = 4) int doublings) {
    int width = 1 << doublings;
    assertThat(Pcie.degraded(link(generation, width, generation, width))).isFalse();
    assertThat(Pcie.degraded(link(generation - 1, width, generation, width))).isTrue();
    assertThat(Pcie.degraded(link(generation, width / 2, generation, width))).isTrue();
  }

  @Test
  void halfTheLanesAtTwiceTheSpeedIsNoSlower() {
    assertThat(Pcie.slower(Pcie.ceiling(4, 8), Pcie.ceiling(3, 16))).isFalse();
    assertThat(Pcie.slower(Pcie.ceiling(3, 16), Pcie.ceiling(4, 8))).isFalse();
  }

  @Test
  void anAcceptedLinkIsDegradedAgainOnlyWhenItGetsSlower() {
    assertThat(Pcie.degradedBeyond(link(5, 8, 5, 16), Pcie.ceiling(5, 8))).isFalse();
    assertThat(Pcie.degradedBeyond(link(5, 4, 5, 16), Pcie.ceiling(5, 8))).isTrue();
  }

  @Test
  void aGuestCannotCallItsLinkDegraded() {
    assertThat(
            Pcie.degraded(
                link(4, 16, 5, 16).toBuilder().addHops(Hop.newBuilder().setLimiting(true)).build()))
        .isFalse();
  }

  @Test
  void aShareCountsEachDirectionThatCrossesTheLink() {
    Link link = link(1, 4, 1, 4);
    assertThat(Pcie.share(link, rate(Direction.DIRECTION_HOST_TO_DEVICE, 0.5e9))).isEqualTo(0.5);
    assertThat(Pcie.share(link, rate(Direction.DIRECTION_BIDIRECTIONAL, 0.5e9))).isEqualTo(0.25);
    assertThat(Pcie.share(link, rate(Direction.DIRECTION_DEVICE_TO_DEVICE, 0.5e9))).isNaN();
    assertThat(Pcie.carriesTheData(link, List.of(rate(Direction.DIRECTION_DEVICE_TO_HOST, 0.9e9))))
        .isTrue();
    assertThat(Pcie.carriesTheData(link, List.of(rate(Direction.DIRECTION_DEVICE_TO_HOST, 1.1e9))))
        .isFalse();
  }

  @Property(seed = "2", tries = 200)
  void everyToolsSpellingGivesTheSameAddress(
      @ForAll @IntRange(max = 0x1ffff) int domain,
      @ForAll @IntRange(max = 255) int bus,
      @ForAll @IntRange(max = 31) int device,
      @ForAll @IntRange(max = 7) int function) {
    String sysfs = "%04x:%02x:%02x.%d".formatted(domain, bus, device, function);
    assertThat(Pcie.address(sysfs)).contains(sysfs);
    assertThat(Pcie.address(" %08X:%02X:%02X.%d ".formatted(domain, bus, device, function)))
        .contains(sysfs);
    assertThat(Pcie.address("%02x:%02x.%d".formatted(bus, device, function)))
        .contains("0000" + sysfs.substring(sysfs.indexOf(':')));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "17:00", "17:00.8", "0:17:00.0", "0000:17:00.0/..", "GPU-1234"})
  void otherTextIsNoAddress(String text) {
    assertThat(Pcie.address(text)).isEmpty();
  }
}
