package busgauge.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.cli.CommandFailure;
import busgauge.format.Table;
import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptor;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.MetadataUtils;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The way to one collector: in the clear, or over TLS to one that {@code authority} vouches for.
 */
public record Route(HostAndPort address, @Nullable Path authority) {
  public static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  public static final String BEARER = "Bearer ";

  private static final Metadata.Key<byte[]> USER =
      Metadata.Key.of("busgauge-user-bin", Metadata.BINARY_BYTE_MARSHALLER);
  private static final int LARGEST_REPLY_BYTES = 256 << 20;

  public ManagedChannel open() throws IOException {
    return builder().build();
  }

  /** Reads the authority's file afresh, so a renewed one needs no restart. */
  public ManagedChannelBuilder<?> builder() throws IOException {
    ChannelCredentials credentials =
        authority == null
            ? InsecureChannelCredentials.create()
            : TlsChannelCredentials.newBuilder().trustManager(trust(authority)).build();
    // Pings expose a half-open connection. The collector permits them at this rate.
    return Grpc.newChannelBuilderForAddress(address.getHost(), address.getPort(), credentials)
        .keepAliveTime(90, TimeUnit.SECONDS)
        .keepAliveTimeout(20, TimeUnit.SECONDS)
        .maxInboundMessageSize(LARGEST_REPLY_BYTES)
        .disableRetry()
        .directExecutor();
  }

  static File trust(Path authority) throws IOException {
    try (InputStream in = Files.newInputStream(authority)) {
      if (!CertificateFactory.getInstance("X.509").generateCertificates(in).isEmpty()) {
        return authority.toFile();
      }
    } catch (CertificateException e) {
      throw new IOException(authority + " holds no certificate in PEM form");
    }
    throw new IOException(authority + " is empty");
  }

  public static ClientInterceptor presenting(Secret secret) {
    Metadata headers = new Metadata();
    headers.put(AUTHORIZATION, BEARER + secret.reveal());
    return MetadataUtils.newAttachHeadersInterceptor(headers);
  }

  /** Gives a user's name, for the log of a collector that asks for no credentials. */
  public static ClientInterceptor naming(String user) {
    Metadata headers = new Metadata();
    headers.put(USER, user.getBytes(UTF_8));
    return MetadataUtils.newAttachHeadersInterceptor(headers);
  }

  /** What {@link #naming} gave, or nothing. */
  public static String userName(Metadata headers) {
    byte[] name = headers.get(USER);
    return name == null ? "" : new String(name, UTF_8);
  }

  /** Why a call failed, in words that say what to do. */
  public String explain(Status status) {
    Throwable cause = status.getCause();
    String reason =
        Table.printable(
            cause == null
                ? Objects.requireNonNullElse(status.getDescription(), status.getCode().name())
                : CommandFailure.reason(cause));
    if (cause != null
        && Throwables.getCausalChain(cause).stream()
            .anyMatch(CertificateException.class::isInstance)) {
      return "its certificate is not trusted under --ca " + authority + " (" + reason + ")";
    }
    if (reason.startsWith("not an SSL/TLS record")) {
      return "it does not use TLS; leave out --ca, or start it with --secrets";
    }
    return authority == null
            && reason.matches(
                "(?s).*(Network closed|Connection reset|First received frame|end-of-stream).*")
        ? reason + "; if it uses TLS, give --ca"
        : reason;
  }
}
