package busgauge.collector.operate;

import busgauge.collector.access.Caller;
import busgauge.collector.access.Replies;
import busgauge.collector.compare.Comparer;
import busgauge.collector.detect.SubjectKey;
import busgauge.collector.ingest.Importer;
import busgauge.collector.insight.Histories;
import busgauge.collector.insight.HostNames;
import busgauge.collector.insight.Overview;
import busgauge.collector.store.Database;
import busgauge.collector.store.Ledger;
import busgauge.collector.store.Timeline;
import busgauge.collector.web.CardPage;
import busgauge.state.CardState;
import busgauge.v1.AcceptRequest;
import busgauge.v1.Closings;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.FindingEvent;
import busgauge.v1.FleetStatus;
import busgauge.v1.History;
import busgauge.v1.HistoryRequest;
import busgauge.v1.HostStatus;
import busgauge.v1.ImportRequest;
import busgauge.v1.ImportResult;
import busgauge.v1.ListRunsRequest;
import busgauge.v1.MeasureRequest;
import busgauge.v1.OperatorGrpc;
import busgauge.v1.Report;
import busgauge.v1.Run;
import busgauge.v1.RunPage;
import busgauge.v1.StatusRequest;
import busgauge.v1.Summary;
import busgauge.v1.Target;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.logging.Logger;

/** The gRPC service behind the {@code busgauge} command. */
public final class OperatorService extends OperatorGrpc.OperatorImplBase {
  private static final Logger LOG = Logger.getLogger(OperatorService.class.getName());
  private static final int RUNS_A_PAGE = 250;

  private final Ledger ledger;
  private final Database database;
  private final Overview overview;
  private final Histories histories;

  public OperatorService(Ledger ledger, Overview overview, Histories histories) {
    this.ledger = ledger;
    this.overview = overview;
    this.histories = histories;
    database = histories.database();
  }

  @Override
  public void getStatus(StatusRequest request, StreamObserver<FleetStatus> out) {
    Replies.answer(out, () -> overview.of(new HostNames(request.getHostsList())));
  }

  @Override
  public void getHistory(HistoryRequest request, StreamObserver<History> out) {
    Replies.answer(out, () -> histories.of(request.getTarget(), request.getSinceUnixMillis()));
  }

  @Override
  public void getReport(HistoryRequest request, StreamObserver<Report> out) {
    Replies.answer(
        out,
        () ->
            Report.newBuilder()
                .setHtml(
                    CardPage.report(
                        histories.state(),
                        histories.of(request.getTarget(), request.getSinceUnixMillis()),
                        overview.clock().instant()))
                .build());
  }

  @Override
  public void compare(CompareRequest request, StreamObserver<Comparison> out) {
    Replies.answer(out, () -> database.read(store -> Comparer.compare(store, request)));
  }

  @Override
  public void measure(MeasureRequest request, StreamObserver<FleetStatus> out) {
    Replies.answer(
        out,
        () -> {
          String pci = Replies.name("address", request.getPci(), false);
          FleetStatus status = overview.of(new HostNames(request.getHostsList()));
          return ledger.call(
              transaction -> {
                status.getHostsList().stream()
                    .filter(HostStatus::getReachable)
                    .forEach(host -> transaction.detector().request(host.getHost(), pci));
                return status;
              });
        });
  }

  @Override
  public void accept(AcceptRequest request, StreamObserver<Closings> out) {
    Replies.answer(
        out,
        () -> {
          String reason = Replies.name("reason", request.getReason().strip(), true) + by();
          List<CardState> cards = histories.cards(request.getTarget());
          if (cards.isEmpty()) {
            throw Histories.unknown(request.getTarget());
          }
          List<FindingEvent> closed =
              ledger.call(
                  transaction ->
                      transaction.record(
                          cards.stream()
                              .flatMap(
                                  card ->
                                      transaction
                                          .detector()
                                          .accept(
                                              card.getHost(),
                                              card.getPci(),
                                              reason,
                                              transaction.nowMillis())
                                          .stream())
                              .toList()));
          if (closed.isEmpty()) {
            throw Status.FAILED_PRECONDITION
                .withDescription(
                    "no drop, outlier, degraded link, change of placement or corruption is open"
                        + " there, so there is nothing to accept")
                .asRuntimeException();
          }
          // An agent learns of it, for its own check, with the ack of its next run.
          ledger.call(
              transaction -> {
                cards.forEach(
                    card -> transaction.detector().request(card.getHost(), card.getPci()));
                return cards;
              });
          return Closings.newBuilder().addAllEvents(closed).build();
        });
  }

  @Override
  public void retire(Target target, StreamObserver<Closings> out) {
    Replies.answer(
        out,
        () -> {
          List<CardState> cards = histories.cards(target);
          boolean wholeHost =
              target.getPci().isEmpty()
                  && (histories.state().get(SubjectKey.host(target.getName())).hasHost()
                      || cards.stream().anyMatch(card -> card.getHost().equals(target.getName())));
          if (!wholeHost && cards.isEmpty()) {
            throw Histories.unknown(target);
          }
          List<SubjectKey> keys =
              wholeHost
                  ? List.of(SubjectKey.host(target.getName()))
                  : cards.stream()
                      .map(card -> SubjectKey.card(card.getHost(), card.getPci()))
                      .toList();
          List<FindingEvent> closed =
              ledger.call(
                  transaction ->
                      transaction.record(
                          keys.stream()
                              .flatMap(
                                  key ->
                                      transaction
                                          .detector()
                                          .retire(key.name(), key.part(), transaction.nowMillis())
                                          .stream())
                              .toList()));
          LOG.info("retired " + (target.getName() + " " + target.getPci()).strip() + by());
          return Closings.newBuilder().addAllEvents(closed).build();
        });
  }

  @Override
  public void listRuns(ListRunsRequest request, StreamObserver<RunPage> out) {
    Replies.answer(
        out,
        () -> {
          Timeline.Filter filter =
              new Timeline.Filter(
                  Replies.name("host", request.getHost(), false),
                  Replies.name("address", request.getPci(), false),
                  request.getSinceUnixMillis(),
                  request.getUntilUnixMillis() == 0
                      ? Long.MAX_VALUE
                      : request.getUntilUnixMillis());
          List<Run> runs =
              database.read(
                  store ->
                      request.getSummaries()
                          ? store
                              .summaries()
                              .after(filter, request.getAfter(), RUNS_A_PAGE)
                              .stream()
                              .map(Summary::getTypical)
                              .toList()
                          : store.runs().after(filter, request.getAfter(), RUNS_A_PAGE));
          if (runs.isEmpty()
              && !filter.host().isEmpty()
              && database.read(
                  store ->
                      store.runs().addresses(filter.host()).isEmpty()
                          && store.summaries().addresses(filter.host()).isEmpty())) {
            throw Histories.unknown(Target.newBuilder().setName(filter.host()).build());
          }
          return RunPage.newBuilder().addAllRuns(runs).build();
        });
  }

  @Override
  public void import_(ImportRequest request, StreamObserver<ImportResult> out) {
    Replies.answer(out, () -> new Importer(ledger).store(request.getRunsList()));
  }

  private static String by() {
    return Caller.current().known() ? " (by " + Caller.current().name() + ")" : "";
  }
}
