package busgauge.cli;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;

/** Network addresses as options give them. */
public final class Addresses {
  private Addresses() {}

  /** Reads {@code HOST:PORT} or {@code [::1]:PORT}. */
  public static HostAndPort parse(String text) {
    try {
      HostAndPort address = HostAndPort.fromString(text.strip()).requireBracketsForIPv6();
      String host = address.getHost();
      if (address.hasPort() && (InetAddresses.isInetAddress(host) || host.matches("[\\w.-]+"))) {
        return address;
      }
    } catch (IllegalArgumentException e) {
      throw notAnAddress(text);
    }
    throw notAnAddress(text);
  }

  private static IllegalArgumentException notAnAddress(String text) {
    return new IllegalArgumentException("'" + text + "' is not HOST:PORT, as in 127.0.0.1:7470");
  }
}
