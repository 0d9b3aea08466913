package busgauge.collector.grpc;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.ingest.Importer;
import busgauge.collector.service.Reports;
import busgauge.collector.service.Services;
import busgauge.collector.service.qualify.Qualifier;
import busgauge.v1.AcceptFindingsRequest;
import busgauge.v1.ActionList;
import busgauge.v1.ActionResult;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.ExpectRequest;
import busgauge.v1.FindingList;
import busgauge.v1.FleetStatus;
import busgauge.v1.History;
import busgauge.v1.HistoryRequest;
import busgauge.v1.HostsRequest;
import busgauge.v1.ImportRequest;
import busgauge.v1.ImportResult;
import busgauge.v1.ListActionsRequest;
import busgauge.v1.ListFindingsRequest;
import busgauge.v1.ListRunsRequest;
import busgauge.v1.MeasureRequest;
import busgauge.v1.OperatorGrpc;
import busgauge.v1.Qualification;
import busgauge.v1.QualifyRequest;
import busgauge.v1.RenameRequest;
import busgauge.v1.Report;
import busgauge.v1.RunPage;
import busgauge.v1.StatusRequest;
import busgauge.v1.UndoRequest;
import io.grpc.stub.StreamObserver;

/** The gRPC service behind the {@code busgauge} command. Each call is one call of a service. */
public final class OperatorEndpoint extends OperatorGrpc.OperatorImplBase {
  private final Services services;
  private final Importer importer;
  private final Reports reports;

  public OperatorEndpoint(Services services, Importer importer, Reports reports) {
    this.services = services;
    this.importer = importer;
    this.reports = reports;
  }

  @Override
  public void getStatus(StatusRequest request, StreamObserver<FleetStatus> out) {
    Replies.answer(out, () -> services.status().of(request.getHostsList()));
  }

  @Override
  public void getHistory(HistoryRequest request, StreamObserver<History> out) {
    Replies.answer(out, () -> services.history().of(services.status().snapshot(), request));
  }

  @Override
  public void getReport(HistoryRequest request, StreamObserver<Report> out) {
    Replies.answer(out, () -> Report.newBuilder().setHtml(reports.ofCard(request)).build());
  }

  @Override
  public void compare(CompareRequest request, StreamObserver<Comparison> out) {
    Replies.answer(out, () -> services.comparison().compare(request));
  }

  @Override
  public void measure(MeasureRequest request, StreamObserver<FleetStatus> out) {
    Replies.answer(out, () -> services.actions().measure(request));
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
    Replies.answer(out, () -> services.history().page(services.status().snapshot(), request));
  }

  @Override
  public void import_(ImportRequest request, StreamObserver<ImportResult> out) {
    Replies.answer(out, () -> importer.store(CallerInterceptor.current(), request.getRunsList()));
  }

  @Override
  public void acceptFindings(AcceptFindingsRequest request, StreamObserver<ActionResult> out) {
    Replies.answer(out, () -> services.actions().accept(CallerInterceptor.current(), request));
  }

  @Override
  public void retireHosts(HostsRequest request, StreamObserver<ActionResult> out) {
    Replies.answer(out, () -> services.actions().retire(CallerInterceptor.current(), request));
  }

  @Override
  public void pause(HostsRequest request, StreamObserver<ActionResult> out) {
    Replies.answer(out, () -> services.actions().pause(CallerInterceptor.current(), request));
  }

  @Override
  public void resume(HostsRequest request, StreamObserver<ActionResult> out) {
    Replies.answer(out, () -> services.actions().resume(CallerInterceptor.current(), request));
  }

  @Override
  public void rename(RenameRequest request, StreamObserver<ActionResult> out) {
    Replies.answer(out, () -> services.actions().rename(CallerInterceptor.current(), request));
  }

  @Override
  public void expect(ExpectRequest request, StreamObserver<ActionResult> out) {
    Replies.answer(out, () -> services.standards().expect(CallerInterceptor.current(), request));
  }

  @Override
  public void undo(UndoRequest request, StreamObserver<ActionResult> out) {
    Replies.answer(out, () -> services.undoing().undo(CallerInterceptor.current(), request));
  }

  @Override
  public void qualify(QualifyRequest request, StreamObserver<Qualification> out) {
    Replies.answer(
        out,
        () -> {
          FleetSnapshot fleet = services.status().snapshot();
          Qualification result = new Qualifier(fleet, services.thresholds()).qualify(request);
          return request.getReport()
              ? result.toBuilder()
                  .setReport(Report.newBuilder().setHtml(reports.ofDelivery(fleet, result)))
                  .build()
              : result;
        });
  }
}
