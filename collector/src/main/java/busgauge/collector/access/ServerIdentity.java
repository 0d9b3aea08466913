package busgauge.collector.access;

import io.grpc.ServerCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.util.AdvancedTlsX509KeyManager;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.logging.Logger;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;

/** The collector's certificate and key, which may be replaced while it runs. */
public final class ServerIdentity {
  private static final Logger LOG = Logger.getLogger(ServerIdentity.class.getName());

  private final Path certificateFile;
  private final Path keyFile;
  private final AdvancedTlsX509KeyManager keys = new AdvancedTlsX509KeyManager();
  private volatile List<X509Certificate> chain = List.of();

  public ServerIdentity(Path certificateFile, Path keyFile) throws IOException {
    this.certificateFile = certificateFile;
    this.keyFile = keyFile;
    reload();
  }

  /** Keeps what it has unless the files are a whole and matching pair. */
  public void reload() throws IOException {
    X509Certificate[] read = Pem.certificates(certificateFile);
    if (List.of(read).equals(chain)) {
      return;
    }
    PrivateKey key = Pem.key(keyFile);
    if (!match(key, read[0].getPublicKey())) {
      throw new IOException(keyFile + " is not the key of " + certificateFile);
    }
    keys.updateIdentityCredentials(read, key);
    chain = List.of(read);
    LOG.info("using a certificate that is valid until " + expiry());
  }

  public Instant expiry() {
    return chain.get(0).getNotAfter().toInstant();
  }

  public ServerCredentials forGrpc() {
    return TlsServerCredentials.newBuilder().keyManager(keys).build();
  }

  public SSLContext forHttp() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(new KeyManager[] {keys}, null, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java has TLS", e);
    }
  }

  private static boolean match(PrivateKey key, PublicKey published) {
    try {
      Signature signature =
          Signature.getInstance(
              switch (key.getAlgorithm()) {
                case "RSA" -> "SHA256withRSA";
                case "EC" -> "SHA256withECDSA";
                default -> key.getAlgorithm();
              });
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(published);
      return signature.verify(signed);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
