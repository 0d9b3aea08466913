package busgauge.deploy.load;

import busgauge.model.Quantiles;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Plays the people who read a collector's pages, and reports how long they wait. */
record Readers(Scraper collector, BiConsumer<String, Double> report) {
  private static final int VISITS = 5;
  private static final int LONG_PAGES = 32;
  private static final int STALLED = 8;

  void timeEachPage() throws IOException, InterruptedException {
    for (Map.Entry<String, String> page : pages().entrySet()) {
      List<Double> seconds = new ArrayList<>();
      for (int i = 0; i < VISITS; i++) {
        seconds.add(collector.seconds(page.getValue()));
      }
      report.accept(page.getKey() + "_page_seconds", Quantiles.median(seconds));
      report.accept(page.getKey() + "_page_first_seconds", seconds.get(0));
    }
  }

  private Map<String, String> pages() throws IOException, InterruptedException {
    Map<String, String> pages = new LinkedHashMap<>();
    pages.put("fleet", "/");
    pages.put("search", "/?q=575.51");
    pages.put("host", "/host?name=" + SimulatedHost.name(0));
    pages.put("card", card(0));
    Matcher first = Pattern.compile("\"id\":\"(\\w+)").matcher(collector.text("/api/v1/findings"));
    // A backlog of under six runs opens no finding.
    if (first.find()) {
      pages.put("finding", "/finding?id=" + first.group(1));
    }
    pages.put("side_by_side", "/compare");
    pages.put("closed_findings", "/findings");
    pages.put("log", "/log");
    pages.put("runbook", "/runbook");
    pages.put("api_cards", "/api/v1/cards");
    pages.put("api_findings", "/api/v1/findings");
    return pages;
  }

  private static String card(int host) {
    return "/card?host=" + SimulatedHost.name(host) + "&pci=" + SimulatedHost.pci(0);
  }

  /** Scrapes for as long as many clients wait for all of one card's past, beside stalled ones. */
  void crowd(int host) throws IOException, InterruptedException, ExecutionException {
    String longest = card(host) + "&days=36500";
    report.accept("longest_card_page_seconds", collector.seconds(longest));
    List<Socket> stalled = new ArrayList<>();
    ExecutorService clients = Executors.newFixedThreadPool(LONG_PAGES);
    try {
      for (int i = 0; i < STALLED; i++) {
        stalled.add(collector.stall("/metrics"));
      }
      List<Future<Double>> pages =
          IntStream.range(0, LONG_PAGES)
              .mapToObj(unused -> clients.submit(() -> collector.seconds(longest)))
              .toList();
      List<Double> scrapes = new ArrayList<>();
      do {
        scrapes.add(collector.seconds("/metrics"));
      } while (!pages.stream().allMatch(Future::isDone));
      double lastPage = 0;
      for (Future<Double> page : pages) {
        lastPage = Math.max(lastPage, page.get());
      }
      report.accept("crowded_last_page_seconds", lastPage);
      report.accept("crowded_scrape_median_seconds", Quantiles.median(scrapes));
      report.accept("crowded_scrape_slowest_seconds", Collections.max(scrapes));
    } finally {
      clients.shutdownNow();
      for (Socket socket : stalled) {
        socket.close();
      }
    }
  }
}
