package busgauge.collector.notify;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;

/**
 * Reads {@code https_proxy}, {@code http_proxy} and {@code no_proxy}, in either case, as curl does.
 */
record ProxyVariables(Map<String, String> environment) {
  /** Empty where the URL is to be reached directly. Throws IllegalArgumentException. */
  Optional<InetSocketAddress> proxyFor(URI url) {
    String name = Ascii.toLowerCase(url.getScheme()) + "_proxy";
    String value = variable(name);
    if (value.isEmpty() || isExempt(Ascii.toLowerCase(url.getHost()))) {
      return Optional.empty();
    }
    try {
      // The value may hold a password, so no message repeats it.
      URI proxy = new URI(value.contains("://") ? value : "http://" + value).parseServerAuthority();
      if (proxy.getHost() != null
          && proxy.getUserInfo() == null
          && proxy.getScheme().equals("http")) {
        return Optional.of(
            InetSocketAddress.createUnresolved(
                proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort()));
      }
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(name + " is no URL");
    }
    throw new IllegalArgumentException(
        name
            + " must be http://HOST:PORT, with no password; or name the webhook's host in"
            + " no_proxy");
  }

  private boolean isExempt(String host) {
    return Splitter.onPattern("[,\\s]+")
        .omitEmptyStrings()
        .splitToStream(Ascii.toLowerCase(variable("no_proxy")) + ",localhost,127.0.0.1,[::1]")
        .map(entry -> entry.replaceFirst("^\\*?\\.", "").replaceFirst(":\\d+$", ""))
        .anyMatch(entry -> entry.equals("*") || host.equals(entry) || host.endsWith("." + entry));
  }

  private String variable(String name) {
    return environment
        .getOrDefault(name, environment.getOrDefault(Ascii.toUpperCase(name), ""))
        .strip();
  }
}
