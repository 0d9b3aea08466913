package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import busgauge.collector.service.ServiceException;
import busgauge.collector.store.DatabaseException;
import busgauge.format.JsonObject;
import com.google.common.primitives.Ints;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * Which request gets which answer. Each kind of work has threads of its own, so that long pages
 * hold up no scrape.
 */
public final class Routes implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Routes.class.getName());
  private static final int MOST_WAITING = 1024;

  private interface Route {
    CompletableFuture<HttpReply> answer(WebQuery query);
  }

  private final ExecutorService scrapes = threads(2);
  private final ExecutorService quick = threads(2);

  /** For pages that read runs. They leave half of the processors to the rest. */
  private final ExecutorService slow =
      threads(Ints.constrainToRange(Runtime.getRuntime().availableProcessors() / 2, 1, 3));

  private final Map<String, Route> routes = new HashMap<>();

  public Routes(Scrape scrape, Pages pages, JsonApi api, BooleanSupplier ready) {
    routes.put("/metrics", query -> scrape.answer(query, scrapes));
    routes.put(
        "/-/healthy", query -> CompletableFuture.completedFuture(HttpReply.text(200, "healthy")));
    routes.put(
        "/-/ready",
        query ->
            CompletableFuture.completedFuture(
                ready.getAsBoolean()
                    ? HttpReply.text(200, "ready")
                    : HttpReply.text(503, "the database fails")));
    page("/", quick, pages::fleet);
    page("/host", quick, pages::host);
    page("/findings", quick, pages::closedFindings);
    page("/log", quick, pages::log);
    page("/runbook", quick, query -> RunbookPage.render());
    page("/card", slow, pages::card);
    page("/finding", slow, pages::finding);
    page("/compare", slow, query -> pages.sideBySide());
    json("/api/v1/findings", api::findings);
    json("/api/v1/cards", api::cards);
    json("/api/v1/log", api::log);
  }

  private static ExecutorService threads(int count) {
    return new ThreadPoolExecutor(
        count, count, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MOST_WAITING));
  }

  private void page(String path, Executor threads, Function<WebQuery, String> page) {
    routes.put(
        path,
        query ->
            CompletableFuture.supplyAsync(() -> HttpReply.html(200, page.apply(query)), threads));
  }

  private void json(String path, Function<WebQuery, Stream<JsonObject>> objects) {
    routes.put(
        path,
        query -> CompletableFuture.supplyAsync(() -> HttpReply.json(objects.apply(query)), quick));
  }

  /** It never fails: an error is an answer too. */
  CompletableFuture<HttpReply> answer(String path, Supplier<WebQuery> query) {
    Route route = routes.get(path);
    if (route == null) {
      return CompletableFuture.completedFuture(error(path, 404, "there is no such page"));
    }
    return CompletableFuture.completedFuture(route)
        .thenCompose(found -> found.answer(query.get()))
        .exceptionally(
            failure ->
                failed(
                    path,
                    failure instanceof CompletionException
                        ? requireNonNullElse(failure.getCause(), failure)
                        : failure));
  }

  private static HttpReply failed(String path, Throwable failure) {
    if (failure instanceof ServiceException refusal) {
      return error(
          path,
          refusal.kind() == ServiceException.Kind.NOT_FOUND ? 404 : 400,
          String.valueOf(refusal.getMessage()));
    }
    if (failure instanceof DatabaseException) {
      return error(path, 503, "the database fails");
    }
    if (failure instanceof RejectedExecutionException) {
      return error(path, 503, MOST_WAITING + " requests are waiting already");
    }
    LOG.log(Level.SEVERE, "cannot answer for " + path, failure);
    return error(path, 500, "the collector failed; see its log");
  }

  /** In the form that the route's callers read. */
  static HttpReply error(String path, int status, String message) {
    if (path.startsWith("/api/")) {
      return HttpReply.of(
          status,
          "application/json",
          out -> out.write((new JsonObject().put("error", message) + "\n").getBytes(UTF_8)));
    }
    return path.equals("/metrics")
        ? HttpReply.text(status, message)
        : HttpReply.html(status, Templates.error(path, message));
  }

  @Override
  public void close() {
    List.of(scrapes, quick, slow).forEach(ExecutorService::shutdownNow);
  }
}
