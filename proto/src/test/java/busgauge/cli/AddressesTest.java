package busgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.net.HostAndPort;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressesTest {
  @ParameterizedTest
  @CsvSource({"' gpu-07.lab:7470 ', gpu-07.lab", "127.0.0.1:7470, 127.0.0.1", "[::1]:7470, ::1"})
  void readsAHostAndAPort(String text, String host) {
    assertThat(Addresses.parse(text)).isEqualTo(HostAndPort.fromParts(host, 7470));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "host",
        ":7470",
        "host:",
        "host:70000",
        "::1:7470",
        "http://host:7470",
        "a b:1"
      })
  void saysWhatAnAddressLooksLike(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Addresses.parse(text))
        .withMessageContaining("is not HOST:PORT");
  }
}
