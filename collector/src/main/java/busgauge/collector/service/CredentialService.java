package busgauge.collector.service;

import static busgauge.v1.ActionKind.ACTION_KIND_ADMIT;
import static busgauge.v1.ActionKind.ACTION_KIND_GRANT;
import static busgauge.v1.ActionKind.ACTION_KIND_REVOKE;
import static busgauge.v1.Role.ROLE_HOST;
import static busgauge.v1.Role.ROLE_JOIN;
import static busgauge.v1.Role.ROLE_OPERATOR;
import static busgauge.v1.Role.ROLE_UNSPECIFIED;

import busgauge.client.Secret;
import busgauge.collector.ledger.Ledger;
import busgauge.collector.ledger.Transaction;
import busgauge.collector.store.Credentials;
import busgauge.collector.store.Database;
import busgauge.model.Vocabulary;
import busgauge.v1.AdmitRequest;
import busgauge.v1.Credential;
import busgauge.v1.GrantRequest;
import busgauge.v1.JoinRequest;
import busgauge.v1.RevokeRequest;
import busgauge.v1.Role;
import java.util.List;
import java.util.Optional;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Says who a caller is, lets hosts join, and lets operators manage who may call. */
public record CredentialService(Database database, Ledger ledger) {
  private static final Logger LOG = Logger.getLogger(CredentialService.class.getName());

  /** Refuses a secret that is missing, unknown, revoked or of another role. */
  public Caller identify(@Nullable Secret secret, Role needed) {
    if (secret == null) {
      throw new ServiceException(
          ServiceException.Kind.UNAUTHENTICATED,
          "no credential was given; " + describe(needed) + " is needed");
    }
    String sha256 = secret.sha256();
    Credential credential =
        database
            .read(store -> store.credentials().find(sha256))
            .filter(found -> found.getRole() != ROLE_UNSPECIFIED)
            .orElseThrow(
                () ->
                    new ServiceException(
                        ServiceException.Kind.UNAUTHENTICATED,
                        "the credential is unknown; " + describe(needed) + " is needed"));
    if (credential.getRevokedUnixMillis() > 0) {
      throw revoked(credential.getName());
    }
    if (credential.getRole() != needed) {
      throw new ServiceException(
          ServiceException.Kind.DENIED,
          "this needs "
              + describe(needed)
              + ", not a "
              + Vocabulary.ROLE.word(credential.getRole())
              + " credential");
    }
    return new Caller(credential.getName(), sha256);
  }

  public static ServiceException revoked(String name) {
    return new ServiceException(
        ServiceException.Kind.DENIED, "the credential of " + name + " was revoked");
  }

  private static String describe(Role role) {
    return switch (role) {
      case ROLE_JOIN -> "a join token (--join-token-file)";
      case ROLE_HOST -> "that of a host which has joined (--join-token-file)";
      default -> "an operator's token (--token-file)";
    };
  }

  /** Call it before credentials are first asked for: until then, any local user could make one. */
  public void endUnchecked() {
    ledger
        .call(
            transaction -> {
              List<Credential> ended =
                  transaction.credentials().endUnchecked(transaction.nowMillis());
              ended.forEach(
                  credential ->
                      transaction.log(
                          Caller.COLLECTOR.action(
                              ACTION_KIND_REVOKE,
                              (credential.getRole() == ROLE_HOST ? "host " : "token ")
                                  + credential.getName(),
                              "it was made before --secrets was set")));
              return ended;
            })
        .forEach(
            credential ->
                LOG.warning(
                    "ended the credential of "
                        + credential.getName()
                        + ", which was made before --secrets was set"));
  }

  public List<Credential> all() {
    return database.read(store -> store.credentials().all());
  }

  /** An agent does this and not an operator, so it is not in the log of actions. */
  public Credential join(Caller caller, JoinRequest request) {
    String host = ServiceException.checkText("host", request.getHost(), true);
    String taken =
        "a machine has joined as "
            + host
            + " before; if this one replaces it, run 'busgauge admit "
            + host
            + "', and otherwise give it another --host";
    Credential added =
        ledger.call(
            transaction ->
                add(caller, transaction, request.getSecretSha256(), ROLE_HOST, host, taken));
    note(caller, "added the host credential " + host);
    return added;
  }

  public Credential grant(Caller caller, GrantRequest request) {
    if (request.getRole() != ROLE_JOIN && request.getRole() != ROLE_OPERATOR) {
      throw ServiceException.invalid("a token's role is join or operator");
    }
    String name = ServiceException.checkText("name", request.getName(), true);
    String role = Vocabulary.ROLE.word(request.getRole());
    Credential added =
        ledger.call(
            transaction -> {
              transaction.log(
                  caller.action(ACTION_KIND_GRANT, role + " " + name, request.getReason()));
              return add(
                  caller,
                  transaction,
                  request.getSecretSha256(),
                  request.getRole(),
                  name,
                  "there is a token called " + name + " already");
            });
    note(caller, "added the " + role + " credential " + name);
    return added;
  }

  public List<Credential> revoke(Caller caller, RevokeRequest request) {
    boolean host = request.hasHost();
    String name =
        ServiceException.checkText("name", host ? request.getHost() : request.getTokenName(), true);
    List<Credential> revoked =
        ledger.call(
            transaction -> {
              transaction.log(
                  caller.action(
                      ACTION_KIND_REVOKE, (host ? "host " : "token ") + name, request.getReason()));
              transaction.credentials().revoke(name, host, transaction.nowMillis());
              return existing(transaction, name, host);
            });
    note(caller, "revoked " + name);
    return revoked;
  }

  /** Returns the credential that the host had. */
  public List<Credential> admit(Caller caller, AdmitRequest request) {
    String host = ServiceException.checkText("host", request.getHost(), true);
    List<Credential> former =
        ledger.call(
            transaction -> {
              transaction.log(caller.action(ACTION_KIND_ADMIT, host, request.getReason()));
              List<Credential> had = existing(transaction, host, true);
              transaction.credentials().forgetHost(host);
              return had;
            });
    note(caller, "admitted " + host);
    return former;
  }

  /** {@code taken} is the refusal where the name belongs to another secret. */
  private static Credential add(
      Caller caller, Transaction transaction, String sha256, Role role, String name, String taken) {
    if (!sha256.matches("[0-9a-f]{64}")) {
      throw ServiceException.invalid("the secret's SHA-256 must be 64 lower-case hex digits");
    }
    Credentials credentials = transaction.credentials();
    if (credentials.find(sha256).filter(found -> found.getRole() == ROLE_UNSPECIFIED).isPresent()) {
      throw new ServiceException(
          ServiceException.Kind.NOT_APPLICABLE, "that secret was once revoked; make a new one");
    }
    if (credentials.named(name, role == ROLE_HOST).isEmpty()) {
      credentials.add(sha256, role, name, transaction.nowMillis());
      if (!caller.verified()) {
        credentials.markUnchecked(sha256);
      }
    }
    Optional<Credential> added =
        credentials
            .find(sha256)
            .filter(
                found ->
                    found.getRole() == role
                        && found.getName().equals(name)
                        && found.getRevokedUnixMillis() == 0);
    if (added.isEmpty()) {
      LOG.warning("refused: " + taken);
      throw new ServiceException(ServiceException.Kind.EXISTS, taken);
    }
    return added.get();
  }

  private static List<Credential> existing(Transaction transaction, String name, boolean host) {
    List<Credential> named = transaction.credentials().named(name, host);
    if (named.isEmpty()) {
      throw ServiceException.notFound(
          "no such credential is called " + name + "; see 'busgauge credentials'");
    }
    return named;
  }

  private static void note(Caller caller, String what) {
    LOG.info(what + (caller.verified() ? ", for " + caller.name() : ""));
  }
}
