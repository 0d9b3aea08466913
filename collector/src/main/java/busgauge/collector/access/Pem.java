package busgauge.collector.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.io.AtomicFile;
import busgauge.io.PrivateFiles;
import io.grpc.util.CertificateUtils;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.util.encoders.DecoderException;

/** Keys and certificates in PEM files. */
final class Pem {
  private Pem() {}

  /** The server's own comes first. */
  static X509Certificate[] certificates(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      X509Certificate[] chain = CertificateUtils.getX509Certificates(in);
      if (chain.length == 0) {
        throw new IOException(file + " is empty");
      }
      return chain;
    } catch (CertificateException e) {
      throw new IOException(file + " holds no certificate in PEM form");
    }
  }

  /** PKCS#8, or OpenSSL's older RSA and EC forms. */
  static PrivateKey key(Path file) throws IOException {
    PrivateFiles.check(file);
    try (PEMParser parser = new PEMParser(Files.newBufferedReader(file))) {
      for (Object part = parser.readObject(); part != null; part = parser.readObject()) {
        if ((part instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : part)
            instanceof PrivateKeyInfo key) {
          return new JcaPEMKeyConverter()
              .setAlgorithmMapping(
                  org.bouncycastle.asn1.x9.X9ObjectIdentifiers.id_ecPublicKey, "EC")
              .getPrivateKey(key);
        }
      }
    } catch (DecoderException e) {
      throw new IOException(file + " is damaged");
    }
    throw new IOException(file + " holds no private key in PEM form without a passphrase");
  }

  static void write(Path file, PrivateKey key) throws IOException {
    AtomicFile.write(file, encode(new JcaPKCS8Generator(key, null)), AtomicFile.Readers.OWNER);
  }

  static void write(Path file, X509Certificate certificate) throws IOException {
    AtomicFile.write(file, encode(certificate), AtomicFile.Readers.EVERYONE);
  }

  private static byte[] encode(Object object) throws IOException {
    StringWriter text = new StringWriter();
    try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
      writer.writeObject(object);
    }
    return text.toString().getBytes(UTF_8);
  }
}
