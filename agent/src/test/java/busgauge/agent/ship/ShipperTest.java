package busgauge.agent.ship;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import busgauge.agent.spool.Expectations;
import busgauge.agent.spool.Spool;
import busgauge.client.Route;
import busgauge.format.Units;
import busgauge.v1.Ack;
import busgauge.v1.AgentMessage;
import busgauge.v1.CollectorMessage;
import busgauge.v1.Heartbeat;
import busgauge.v1.IngestGrpc;
import busgauge.v1.MeasureNow;
import busgauge.v1.Run;
import com.google.common.net.HostAndPort;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a stand-in collector, over loopback. */
class ShipperTest {

  private final List<String> received = new CopyOnWriteArrayList<>();

  private volatile BiConsumer<Run, StreamObserver<CollectorMessage>> collector =
      (run, out) -> ack(run, "", out);
  private Server server;
  private Spool spool;
  private Shipper shipper;

  @BeforeEach
  void start(@TempDir Path state) throws IOException {
    spool = new Spool(state, 64 * Units.MIB);

    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                new IngestGrpc.IngestImplBase() {
                  @Override
                  public StreamObserver<AgentMessage> connect(
                      StreamObserver<CollectorMessage> out) {
                    return new StreamObserver<>() {
                      @Override
                      public void onNext(AgentMessage message) {
                        if (message.hasRun()) {
                          received.add(message.getRun().getId());
                          collector.accept(message.getRun(), out);
                        }
                      }

                      @Override
                      public void onError(Throwable error) {}

                      @Override
                      public void onCompleted() {
                        out.onCompleted();
                      }
                    };
                  }
                })
            .build()
            .start();
    shipper =
        new Shipper(
            List.of(new Route(HostAndPort.fromParts("127.0.0.1", server.getPort()), null)),
            null,
            spool,
            new Expectations(state),
            Heartbeat.newBuilder().setHost("gpu001").build());
  }

  @AfterEach
  void stop() throws IOException {

    server.shutdownNow();
    spool.close();
  }

  private static void ack(Run run, String refusal, StreamObserver<CollectorMessage> out) {
    out.onNext(
        CollectorMessage.newBuilder()
            .setAck(Ack.newBuilder().setRunId(run.getId()).setRefusal(refusal))
            .build());
  }

  private void spoolRuns(int count) {
    IntStream.range(0, count).forEach(i -> spool.add(Run.newBuilder().setId("r" + i).build()));
  }

  @Test
  void drainsABacklogLargerThanItsWindowInOrder() throws InterruptedException {
    spoolRuns(200);
    assertThat(shipper.shipOnce()).isEmpty();
    assertThat(received).isEqualTo(IntStream.range(0, 200).mapToObj(i -> "r" + i).toList());
    assertThat(spool.size()).isZero();
  }

  @Test
  void keepsEveryRunWhenThereIsNoCollector() throws InterruptedException {
    spoolRuns(2);
    server.shutdownNow();
    assertThat(shipper.shipOnce().orElseThrow()).contains("2 runs kept");
  }

  @Test
  void aRefusedRunBlocksNoOther() throws InterruptedException {
    spoolRuns(3);
    collector = (run, out) -> ack(run, run.getId().equals("r0") ? "no" : "", out);
    assertThat(shipper.shipOnce()).contains("the collector refused 1 run");
    assertThat(List.of((long) spool.size(), spool.dropped())).containsExactly(0L, 1L);
  }

  @Test
  void sendsAgainAfterAStreamBreaksAndPassesCommandsOn() throws InterruptedException {
    spoolRuns(1);
    collector =
        (run, out) -> {
          if (received.size() == 1) {
            out.onError(Status.UNAVAILABLE.asException());
          } else {
            ack(run, "", out);
            out.onNext(
                CollectorMessage.newBuilder()
                    .setMeasureNow(MeasureNow.newBuilder().setPci("a"))
                    .build());
          }
        };
    List<String> commands = new CopyOnWriteArrayList<>();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    Future<?> shipping =
        thread.submit(
            () -> {
              shipper.shipForever(command -> commands.add(command.getPci()));
              return null;
            });
    await().until(() -> !commands.isEmpty());
    shipping.cancel(true);
    thread.shutdown();
    assertThat(received).containsExactly("r0", "r0");
    assertThat(spool.size()).isZero();
  }
}
