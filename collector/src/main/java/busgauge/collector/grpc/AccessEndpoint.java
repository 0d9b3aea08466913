package busgauge.collector.grpc;

import busgauge.collector.service.CredentialService;
import busgauge.v1.AccessGrpc;
import busgauge.v1.AdmitRequest;
import busgauge.v1.Credential;
import busgauge.v1.CredentialList;
import busgauge.v1.GrantRequest;
import busgauge.v1.JoinRequest;
import busgauge.v1.ListCredentialsRequest;
import busgauge.v1.RevokeRequest;
import io.grpc.stub.StreamObserver;
import java.util.List;

/** The gRPC service for joining, and for managing credentials. */
public final class AccessEndpoint extends AccessGrpc.AccessImplBase {
  private final CredentialService credentials;

  public AccessEndpoint(CredentialService credentials) {
    this.credentials = credentials;
  }

  @Override
  public void join(JoinRequest request, StreamObserver<Credential> out) {
    Replies.answer(out, () -> credentials.join(CallerInterceptor.current(), request));
  }

  @Override
  public void grant(GrantRequest request, StreamObserver<Credential> out) {
    Replies.answer(out, () -> credentials.grant(CallerInterceptor.current(), request));
  }

  @Override
  public void listCredentials(ListCredentialsRequest request, StreamObserver<CredentialList> out) {
    Replies.answer(out, () -> list(credentials.all()));
  }

  @Override
  public void revoke(RevokeRequest request, StreamObserver<CredentialList> out) {
    Replies.answer(out, () -> list(credentials.revoke(CallerInterceptor.current(), request)));
  }

  @Override
  public void admit(AdmitRequest request, StreamObserver<CredentialList> out) {
    Replies.answer(out, () -> list(credentials.admit(CallerInterceptor.current(), request)));
  }

  private static CredentialList list(List<Credential> credentials) {
    return CredentialList.newBuilder().addAllCredentials(credentials).build();
  }
}
