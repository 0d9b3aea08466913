package busgauge.collector.access;

import static busgauge.v1.Role.ROLE_JOIN;
import static busgauge.v1.Role.ROLE_OPERATOR;
import static java.util.Objects.requireNonNull;

import busgauge.client.Secret;
import busgauge.collector.ledger.Ledger;
import busgauge.model.Vocabulary;
import busgauge.v1.Role;
import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileOwnerAttributeView;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.List;

/** The files that {@code busgauge-collector init} makes and {@code --secrets} reads. */
public record SecretsFolder(Path folder) {
  private static final ImmutableMap<Role, String> TOKENS =
      ImmutableMap.of(ROLE_JOIN, "join.token", ROLE_OPERATOR, "operator.token");

  public Path authority() {
    return folder.resolve("ca.pem");
  }

  public Path certificate() {
    return folder.resolve("server.pem");
  }

  public Path key() {
    return folder.resolve("server.key");
  }

  public Path token(Role role) {
    return folder.resolve(requireNonNull(TOKENS.get(role)));
  }

  /** The names in the server's present certificate, if it has one. */
  public List<String> names() throws IOException, GeneralSecurityException {
    Collection<List<?>> names =
        Files.exists(certificate())
            ? Pem.certificates(certificate())[0].getSubjectAlternativeNames()
            : null;
    return names == null
        ? List.of()
        : names.stream().map(name -> String.valueOf(name.get(1))).toList();
  }

  /** Makes what is missing, and a new certificate for the server. Returns when that expires. */
  public Instant provision(List<String> names, Instant now)
      throws IOException, GeneralSecurityException {
    Files.createDirectories(folder);
    Path authorityKey = folder.resolve("ca.key");
    if (Files.notExists(authority())) {
      if (Files.exists(authorityKey) || Files.exists(certificate())) {
        throw new IOException(
            authority()
                + " is missing, and a new authority would shut every agent out; copy it back from"
                + " one of them, or start over in an empty folder");
      }
      Authority created = Authority.create(now);
      Pem.write(authorityKey, created.key());
      Pem.write(authority(), created.certificate());
    }
    KeyPair keys = Authority.newKeys();
    X509Certificate certificate =
        new Authority(Pem.certificates(authority())[0], Pem.key(authorityKey))
            .certify(keys.getPublic(), names, now);
    Pem.write(key(), keys.getPrivate());
    Pem.write(certificate(), certificate);
    for (Role role : TOKENS.keySet()) {
      if (Files.notExists(token(role))) {
        Secret.random().write(token(role));
      }
    }
    // Root may renew the files of a service's user, who must still be able to read them.
    if (System.getProperty("user.name").equals("root")) {
      for (Path file :
          List.of(
              authorityKey,
              authority(),
              key(),
              certificate(),
              token(ROLE_JOIN),
              token(ROLE_OPERATOR))) {
        Files.getFileAttributeView(file, FileOwnerAttributeView.class, LinkOption.NOFOLLOW_LINKS)
            .setOwner(Files.getOwner(folder));
      }
    }
    return certificate.getNotAfter().toInstant();
  }

  /** Makes the folder's tokens known, each under its role and the start of its SHA-256. */
  public void register(Ledger ledger) throws IOException {
    for (Role role : TOKENS.keySet()) {
      if (Files.exists(token(role))) {
        String sha256 = Secret.read(token(role)).sha256();
        ledger.call(
            transaction -> {
              transaction
                  .credentials()
                  .add(
                      sha256,
                      role,
                      Vocabulary.ROLE.word(role) + "-" + sha256.substring(0, 8),
                      transaction.nowMillis());
              return role;
            });
      }
    }
  }
}
