package busgauge.collector.access;

import static busgauge.v1.Role.ROLE_HOST;
import static busgauge.v1.Role.ROLE_JOIN;
import static busgauge.v1.Role.ROLE_OPERATOR;
import static busgauge.v1.Role.ROLE_UNSPECIFIED;

import busgauge.collector.store.Credentials;
import busgauge.collector.store.Database;
import busgauge.collector.store.Ledger;
import busgauge.model.Vocabulary;
import busgauge.v1.AccessGrpc;
import busgauge.v1.AdmitRequest;
import busgauge.v1.Credential;
import busgauge.v1.CredentialList;
import busgauge.v1.GrantRequest;
import busgauge.v1.JoinRequest;
import busgauge.v1.ListCredentialsRequest;
import busgauge.v1.RevokeRequest;
import busgauge.v1.Role;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.logging.Logger;

/** Lets hosts join, and operators manage who may call. */
public final class AccessService extends AccessGrpc.AccessImplBase {
  private static final Logger LOG = Logger.getLogger(AccessService.class.getName());

  private final Database database;
  private final Ledger ledger;

  public AccessService(Database database, Ledger ledger) {
    this.database = database;
    this.ledger = ledger;
  }

  @Override
  public void join(JoinRequest request, StreamObserver<Credential> out) {
    Replies.answer(
        out,
        () -> {
          String host = Replies.name("host", request.getHost(), true);
          return add(
              request.getSecretSha256(),
              ROLE_HOST,
              host,
              "a machine has joined as "
                  + host
                  + " before; if this one replaces it, run 'busgauge admit "
                  + host
                  + "', and otherwise give it another --host");
        });
  }

  @Override
  public void grant(GrantRequest request, StreamObserver<Credential> out) {
    Replies.answer(
        out,
        () -> {
          if (request.getRole() != ROLE_JOIN && request.getRole() != ROLE_OPERATOR) {
            throw new IllegalArgumentException("a token's role is join or operator");
          }
          return add(
              request.getSecretSha256(),
              request.getRole(),
              Replies.name("name", request.getName(), true),
              "there is a token called " + request.getName() + " already");
        });
  }

  private Credential add(String sha256, Role role, String name, String taken) {
    if (!sha256.matches("[0-9a-f]{64}")) {
      throw new IllegalArgumentException("the secret's SHA-256 must be 64 lower-case hex digits");
    }
    if (database
        .read(store -> store.credentials().find(sha256))
        .filter(found -> found.getRole() == ROLE_UNSPECIFIED)
        .isPresent()) {
      throw Status.FAILED_PRECONDITION
          .withDescription("that secret was once revoked; make a new one")
          .asRuntimeException();
    }
    Optional<Credential> added =
        ledger.call(
            transaction -> {
              Credentials credentials = transaction.credentials();
              if (credentials.named(name, role == ROLE_HOST).isEmpty()) {
                credentials.add(sha256, role, name, transaction.nowMillis());
              }
              return credentials
                  .find(sha256)
                  .filter(
                      found ->
                          found.getRole() == role
                              && found.getName().equals(name)
                              && found.getRevokedUnixMillis() == 0);
            });
    if (added.isEmpty()) {
      LOG.warning("refused: " + taken);
      throw Status.ALREADY_EXISTS.withDescription(taken).asRuntimeException();
    }
    log("added the " + Vocabulary.ROLE.word(role) + " credential " + name);
    return added.get();
  }

  @Override
  public void listCredentials(ListCredentialsRequest request, StreamObserver<CredentialList> out) {
    Replies.answer(
        out,
        () ->
            CredentialList.newBuilder()
                .addAllCredentials(database.read(store -> store.credentials().all()))
                .build());
  }

  @Override
  public void revoke(RevokeRequest request, StreamObserver<CredentialList> out) {
    Replies.answer(
        out,
        () -> {
          String name =
              Replies.name(
                  "name", request.hasHost() ? request.getHost() : request.getTokenName(), true);
          return changed(
              "revoked",
              name,
              ledger.call(
                  transaction -> {
                    transaction
                        .credentials()
                        .revoke(name, request.hasHost(), transaction.nowMillis());
                    return transaction.credentials().named(name, request.hasHost());
                  }));
        });
  }

  @Override
  public void admit(AdmitRequest request, StreamObserver<CredentialList> out) {
    Replies.answer(
        out,
        () -> {
          String host = Replies.name("host", request.getHost(), true);
          return changed(
              "admitted",
              host,
              ledger.call(
                  transaction -> {
                    List<Credential> former = transaction.credentials().named(host, true);
                    transaction.credentials().forgetHost(host);
                    return former;
                  }));
        });
  }

  private static CredentialList changed(String how, String name, List<Credential> credentials) {
    if (credentials.isEmpty()) {
      throw new NoSuchElementException(
          "no such credential is called " + name + "; see 'busgauge credentials'");
    }
    log(how + " " + name);
    return CredentialList.newBuilder().addAllCredentials(credentials).build();
  }

  private static void log(String what) {
    LOG.info(what + (Caller.current().known() ? ", for " + Caller.current().name() : ""));
  }
}
