package busgauge.collector.grpc;

import busgauge.collector.ingest.Importer;
import busgauge.collector.service.HostNames;
import busgauge.collector.service.Services;
import busgauge.v1.AcceptRequest;
import busgauge.v1.ActionList;
import busgauge.v1.Closings;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingList;
import busgauge.v1.FleetStatus;
import busgauge.v1.History;
import busgauge.v1.HistoryRequest;
import busgauge.v1.ImportRequest;
import busgauge.v1.ImportResult;
import busgauge.v1.ListActionsRequest;
import busgauge.v1.ListFindingsRequest;
import busgauge.v1.ListRunsRequest;
import busgauge.v1.MeasureRequest;
import busgauge.v1.OperatorGrpc;
import busgauge.v1.Report;
import busgauge.v1.RunPage;
import busgauge.v1.StatusRequest;
import busgauge.v1.Target;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.function.Function;

/** The gRPC service behind the {@code busgauge} command. Each call is one call of a service. */
public final class OperatorEndpoint extends OperatorGrpc.OperatorImplBase {
  private final Services services;
  private final Importer importer;
  private final Function<HistoryRequest, String> reports;

  /** {@code reports} gives the HTML of a card's report. */
  public OperatorEndpoint(
      Services services, Importer importer, Function<HistoryRequest, String> reports) {
    this.services = services;
    this.importer = importer;
    this.reports = reports;
  }

  @Override
  public void getStatus(StatusRequest request, StreamObserver<FleetStatus> out) {
    Replies.answer(out, () -> services.status().of(new HostNames(request.getHostsList())));
  }

  @Override
  public void getHistory(HistoryRequest request, StreamObserver<History> out) {
    Replies.answer(
        out,
        () ->
            services
                .history()
                .of(
                    services.status().snapshot(),
                    request.getTarget(),
                    request.getSinceUnixMillis()));
  }

  @Override
  public void getReport(HistoryRequest request, StreamObserver<Report> out) {
    Replies.answer(out, () -> Report.newBuilder().setHtml(reports.apply(request)).build());
  }

  @Override
  public void compare(CompareRequest request, StreamObserver<Comparison> out) {
    Replies.answer(out, () -> services.comparison().compare(request));
  }

  @Override
  public void measure(MeasureRequest request, StreamObserver<FleetStatus> out) {
    Replies.answer(
        out,
        () ->
            services
                .actions()
                .measure(
                    new HostNames(request.getHostsList()),
                    request.getPci(),
                    request.getWholeMachine()));
  }

  @Override
  public void accept(AcceptRequest request, StreamObserver<Closings> out) {
    Replies.answer(
        out,
        () ->
            closings(
                services
                    .actions()
                    .accept(
                        CallerInterceptor.current(), request.getTarget(), request.getReason())));
  }

  @Override
  public void retire(Target request, StreamObserver<Closings> out) {
    Replies.answer(
        out,
        () ->
            closings(
                services
                    .actions()
                    .retire(CallerInterceptor.current(), request, request.getReason())));
  }

  @Override
  public void listFindings(ListFindingsRequest request, StreamObserver<FindingList> out) {
    Replies.answer(out, () -> services.records().findings(request));
  }

  @Override
  public void listActions(ListActionsRequest request, StreamObserver<ActionList> out) {
    Replies.answer(out, () -> services.records().actions(request.getSinceUnixMillis()));
  }

  @Override
  public void listRuns(ListRunsRequest request, StreamObserver<RunPage> out) {
    Replies.answer(
        out, () -> RunPage.newBuilder().addAllRuns(services.history().page(request)).build());
  }

  @Override
  public void import_(ImportRequest request, StreamObserver<ImportResult> out) {
    Replies.answer(out, () -> importer.store(CallerInterceptor.current(), request.getRunsList()));
  }

  private static Closings closings(List<FindingEvent> events) {
    return Closings.newBuilder().addAllEvents(events).build();
  }
}
