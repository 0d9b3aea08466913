package busgauge.collector.grpc;

import busgauge.collector.ingest.Intake;
import busgauge.v1.AgentMessage;
import busgauge.v1.CollectorMessage;
import busgauge.v1.IngestGrpc;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;

/** The gRPC service that agents connect to. */
public final class IngestEndpoint extends IngestGrpc.IngestImplBase {
  private final Intake intake;
  private final Agents agents;
  private final FlowControl flow = new FlowControl();

  public IngestEndpoint(Intake intake, Agents agents) {
    this.intake = intake;
    this.agents = agents;
  }

  @Override
  public StreamObserver<AgentMessage> connect(StreamObserver<CollectorMessage> out) {
    return new AgentStream((ServerCallStreamObserver<CollectorMessage>) out, intake, agents, flow);
  }
}
