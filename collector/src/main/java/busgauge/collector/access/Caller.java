package busgauge.collector.access;

/** Who is calling. Both parts are empty at a collector that asks for no credentials. */
public record Caller(String name, String secretSha256) {
  static final io.grpc.Context.Key<Caller> KEY =
      io.grpc.Context.keyWithDefault("caller", new Caller("", ""));

  /** Of the gRPC call that this thread is serving. */
  public static Caller current() {
    return KEY.get();
  }

  public boolean known() {
    return !secretSha256.isEmpty();
  }
}
