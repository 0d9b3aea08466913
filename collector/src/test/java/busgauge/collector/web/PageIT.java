package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Chromium;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Wait;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.PageLinks;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.chrome.ChromeDriver;

/** In headless Chromium. {@code -Dscreenshots=true} leaves each view in target/screenshots. */
class PageIT {
  private static final String MARKUP = "<b>\"x\"</b>";

  @TempDir static Path folder;
  private static Lab lab;
  private static ChromeDriver browser;

  @BeforeAll
  static void start() throws IOException {
    lab = new Lab(Lab.sqlite(folder));
    lab.importDemo(folder);
    SimulatedCard odd = new SimulatedCard(MARKUP + "&y=", "0000:17:00.0", MARKUP, 4, 16);
    lab.rounds(5, List.of(odd));
    Lab.installBadDriver(odd);
    odd.facts.getCardBuilder().setDriver(MARKUP);
    odd.facts.getConditionsBuilder().setHostLoadRatio(0.9);
    odd.facts.getLabelsBuilder().putValues("team", MARKUP);
    lab.rounds(1, List.of(odd));
    odd.facts.clearConditions();
    lab.rounds(3, List.of(odd));
    lab.connect("silent").deliver(Lab.card("silent").run(lab.now(), series -> 1));
    lab.pass(Duration.ofMinutes(20));
    lab.rounds(1, List.of(odd));
    Wait.until(() -> lab.busgauge("status", "silent").status() == 1);
    lab.busgauge("accept", "sim-24", "--reason", MARKUP).expect(0);
    lab.busgauge("pause", "sim-20", "--until", "1d", "--reason", "new fans").expect(0);
    browser = Chromium.start();
  }

  @AfterAll
  static void stop() {
    browser.quit();
    lab.close();
  }

  private static void open(Lab collector, String path) {
    browser.get("http://127.0.0.1:" + collector.httpPort() + path);
  }

  private static List<String> texts(String selector) {
    return browser.findElements(By.cssSelector(selector)).stream()
        .map(element -> element.getDomProperty("textContent").strip())
        .toList();
  }

  /** Checks what holds for every view, in light and dark. */
  private static void inspect(String name) throws IOException {
    assertThat(texts("b, script")).isEmpty();
    assertThat(browser.executeScript("return performance.getEntriesByType('resource').length"))
        .isEqualTo(0L);
    Set<String> backgrounds = new HashSet<>();
    for (String scheme : List.of("dark", "light")) {
      browser.executeCdpCommand(
          "Emulation.setEmulatedMedia",
          Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
      backgrounds.add(browser.findElement(By.tagName("body")).getCssValue("background-color"));
      Chromium.photograph(browser, name + "-" + scheme);
    }
    assertThat(backgrounds).hasSize(2);
    for (int width : List.of(390, 820)) {
      Chromium.setWidth(browser, width);
      assertThat(browser.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
          .as(name + " fits " + width)
          .isEqualTo(true);
      assertThat(
              browser.executeScript(
                  "return [...document.querySelectorAll('.stacks td')].filter(cell =>"
                      + " cell.getBoundingClientRect().right > innerWidth || cell.scrollWidth >"
                      + " cell.clientWidth).length"))
          .as("clipped cells of " + name)
          .isEqualTo(0L);
      assertThat(
              browser.executeScript(
                  "return [...document.querySelectorAll('.chart > text')].every(text =>"
                      + " text.getBoundingClientRect().height >= 11)"))
          .isEqualTo(true);
      Chromium.photograph(browser, name + "-" + width);
    }
    browser.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
  }

  @Test
  void anEmptyFleetSaysWhatToDo() throws IOException {
    try (Lab empty = new Lab(Lab.sqlite(folder))) {
      open(empty, "/");
      assertThat(texts("main").get(0))
          .contains("busgauge-agent run --collector " + empty.route(null).address());
      inspect("empty");
    }
  }

  @Test
  void findingsComeFirstAndSearchNarrowsTheGrid() throws IOException {
    open(lab, "/");
    assertThat(texts("h2").get(0)).isEqualTo("Findings");
    assertThat(texts(".banner").get(0)).contains("Simulated");
    assertThat(texts("h4")).containsExactly("rack r1", "rack r2", "rack r3", "without rack");
    assertThat(texts("#drivers").get(0)).contains("575.51.03", "rack r1 (5)");
    assertThat(texts(".finding"))
        .hasSize(6)
        .anyMatch(text -> text.contains("5 hosts") && text.contains("driver 575.51.03"));
    assertThat(texts(".cells a")).hasSize(78);
    inspect("fleet");
    browser.findElement(By.name("q")).sendKeys("575.51", Keys.ENTER);
    Wait.until(() -> browser.getCurrentUrl().contains("575.51"));
    assertThat(texts(".grid h3 a"))
        .containsExactly("sim-01", "sim-02", "sim-03", "sim-04", "sim-05");
    assertThat(texts(".finding")).singleElement().asString().contains("5 hosts");
    open(lab, "/host?name=sim-01");
    assertThat(texts(".finding")).singleElement().asString().contains("5 hosts");
  }

  @Test
  void aCardsPageHasItsHistoryFlagsAndPath() throws IOException {
    open(lab, "/?q=sim-01");
    browser.findElement(By.cssSelector(".cells a")).click();
    assertThat(texts("svg .change text")).hasSizeGreaterThan(2).containsOnly("driver");
    assertThat(texts("h3"))
        .anyMatch(heading -> heading.startsWith("Pinned downloads"))
        .anyMatch(heading -> heading.startsWith("Mapped downloads"));
    assertThat(texts("#flags").get(0))
        .contains("map_invalidate", "host_nv", "where such a buffer lives");
    inspect("card");
    browser.findElement(By.linkText("day")).click();
    browser.findElement(By.cssSelector("#flags a[href*='series=map_invalidate']")).click();
    assertThat(texts("[aria-current]")).containsExactly("day");
    browser.findElement(By.linkText("all")).click();
    assertThat(texts("h3").get(0)).startsWith("Write-only mapped uploads");
    open(lab, "/card?host=sim-09&pci=37:00.0");
    assertThat(texts(".hop.low").get(0)).contains("Gen5 x8", "can do Gen5 x16");
  }

  @Test
  void driversAndChipsetsStandSideBySide() throws IOException {
    open(lab, "/compare");
    assertThat(texts(".bars tr:has(.low) td:first-child"))
        .contains("575.51.03", "1022:1483 Simulated chipset");
    inspect("side-by-side");
  }

  @Test
  void markupInANameStaysTextOnEveryView() throws IOException {
    open(lab, "/?q=" + URLEncoder.encode(MARKUP, UTF_8));
    assertThat(browser.findElement(By.name("q")).getDomProperty("value")).isEqualTo(MARKUP);
    inspect("markup-fleet");
    browser.findElement(By.cssSelector(".cells a")).click();
    assertThat(texts(".model")).containsExactly(MARKUP);
    assertThat(texts("circle.loaded title"))
        .isNotEmpty()
        .allMatch(title -> title.endsWith("GB/s, under load"));
    inspect("markup-card");
    browser.findElement(By.cssSelector(".finding strong a")).click();
    inspect("markup-finding");
    browser.findElement(By.cssSelector("#hosts a")).click();
    inspect("markup-host");
  }

  @Test
  void theReportStandsAlone() throws IOException {
    Path file = folder.resolve("report.html");
    lab.busgauge("report", MARKUP + "&y=", "--output", file).expect(0);
    browser.get(file.toUri().toString());
    assertThat(texts("main").get(0))
        .contains(
            MARKUP,
            "busgauge-agent bench --profile full --cards 0000:17:00.0",
            "Peers",
            "PCIe (AER) errors");
    assertThat(texts("a")).isEmpty();
    inspect("report");
    browser.executeCdpCommand("Emulation.setEmulatedMedia", Map.of("media", "print"));
    // The width of A4 between its margins.
    Chromium.setWidth(browser, 703);
    assertThat(
            browser.executeScript(
                "return [...document.querySelectorAll('.panel')].every(panel => panel.scrollWidth"
                    + " <= panel.clientWidth)"))
        .isEqualTo(true);
    Chromium.photograph(browser, "report-print");
    browser.executeCdpCommand("Emulation.setEmulatedMedia", Map.of("media", ""));
    browser.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
  }

  @Test
  void aFleetWideFindingsPageMakesItsCaseAndListsExactlyItsHosts() throws IOException {
    open(lab, "/");
    browser.findElement(By.xpath("//article[contains(., 'driver 575.51.03')]//strong/a")).click();
    assertThat(texts("h1")).containsExactly("Pinned downloads fell 14%");
    assertThat(texts("#hosts td:first-child"))
        .containsExactly("sim-01", "sim-02", "sim-03", "sim-04", "sim-05");
    assertThat(texts("svg .harmed")).hasSize(4);
    assertThat(texts("svg .unharmed")).hasSize(4);
    assertThat(texts("svg .change text")).containsExactly("driver, onset");
    assertThat(texts("#fallen").get(0)).contains("Pinned downloads", "Mapped downloads");
    assertThat(texts("#log").get(0)).contains("opened");
    inspect("finding");
    browser.findElement(By.cssSelector("main a[href^=runbook]")).click();
    assertThat(texts(":target")).containsExactly("BusgaugeSharedCause");
    inspect("runbook");
  }

  @Test
  void aHostsPageHasItsTreeAndMatrix() throws IOException {
    open(lab, "/host?name=sim-09");
    assertThat(texts(".branch.low"))
        .singleElement()
        .asString()
        .contains("Gen5 x8, can do Gen5 x16", "0000:37:00.0", "limiting hop");
    assertThat(texts("#matrix td")).hasSize(16);
    inspect("host");
  }

  @Test
  void closedFindingsActionsAndAWrongAddressHavePages() throws IOException {
    open(lab, "/log");
    assertThat(texts("tr").get(1)).contains("pause", "sim-20", "new fans");
    inspect("log");
    open(lab, "/findings");
    inspect("closed");
    browser.findElement(By.cssSelector("table a")).click();
    assertThat(texts("main").get(0)).contains("Closed at", "accepted: " + MARKUP);
    open(lab, "/no/such/page");
    inspect("wrong-address");
    browser.findElement(By.linkText("Back to the fleet")).click();
    assertThat(texts("h2")).contains("Findings");
  }

  @Test
  void aSearchMarksTheCardAndKnowsKernelsChipsetsLabelsAndPatterns() {
    open(lab, "/?q=SIM-sim-03-2");
    assertThat(browser.findElements(By.cssSelector(".cells .match")))
        .singleElement()
        .matches(cell -> cell.getDomAttribute("title").startsWith("0000:37:00.0"));
    Map.of("6.8.0-52", 12, "1022:1483", 3, "rack=r2", 8, "vision", 10, "sim-0*", 9)
        .forEach(
            (query, hosts) -> {
              open(lab, "/?q=" + PageLinks.encode(query));
              assertThat(texts(".grid h3")).as(query).hasSize(hosts);
            });
  }

  @Test
  void pagesJsonAndCommandsGiveTheSameHealthAndFigures() throws Exception {

    Map<String, List<String>> commands =
        Map.of(
            "cards",
            List.of("status"),
            "findings?all=true",
            List.of("findings", "--all"),
            "log",
            List.of("log"));
    for (Map.Entry<String, List<String>> each : commands.entrySet()) {
      assertThat(Result.parse(lab.get("/api/v1/" + each.getKey())))
          .isNotEmpty()
          .containsExactlyElementsOf(
              lab.busgauge(each.getValue(), "--json").json().stream()
                  .filter(line -> !line.path("type").asText().equals("fleet_finding"))
                  .toList());
    }
    open(lab, "/");
    Object shown =
        browser.executeScript(
            "return [...document.querySelectorAll('.cells a')].map(a =>"
                + " a.closest('section').querySelector('h3 a').textContent + ' ' +"
                + " a.title.split(',')[0] + ' ' + a.classList[0] + ' ' + a.textContent).sort()");
    List<String> expected =
        Streams.stream(Result.parse(lab.get("/api/v1/cards")))
            .map(
                card ->
                    String.join(
                        " ",
                        card.get("host").asText(),
                        card.get("pci").asText(),
                        card.get("state").asText(),
                        card.get("state").asText(),
                        ""
                            + Math.round(
                                Math.min(
                                        card.get("host_to_device_bytes_per_second").asDouble(),
                                        card.get("device_to_host_bytes_per_second").asDouble())
                                    / 1e9)))
            .sorted()
            .toList();
    assertThat(shown).isEqualTo(expected);
    assertThat(expected)
        .anyMatch(line -> line.matches("silent .* warning .*"))
        .anyMatch(line -> line.contains("accepted"))
        .anyMatch(line -> line.contains("paused"));
  }
}
