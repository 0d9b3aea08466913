package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.ctl.OperatorMain;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Wait;
import busgauge.collector.simulate.SimulatedCard;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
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
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** In headless Chromium. Each view is left as a picture in target/screenshots. */
class PageIT {
  private static final String MARKUP = "<b>\"x\"</b>";

  @TempDir static Path folder;
  private static Lab lab;
  private static ChromeDriver browser;

  @BeforeAll
  static void start() throws IOException {
    lab = new Lab(Lab.sqlite(folder));
    lab.pass(Duration.between(lab.now(), Instant.now()));
    lab.busgauge(
            "import",
            Files.writeString(
                folder.resolve("demo.csv"), Result.of(OperatorMain.program(), "demo").out()))
        .expect(0);
    SimulatedCard odd = new SimulatedCard(MARKUP + "&y=", "0000:17:00.0", MARKUP, 4, 16);
    lab.rounds(5, List.of(odd));
    Lab.installBadDriver(odd);
    odd.facts.getCardBuilder().setDriver(MARKUP);
    lab.rounds(3, List.of(odd));
    ChromeOptions options =
        new ChromeOptions()
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-dev-shm-usage",
                "--window-size=1280,2000");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(Child.find("chromedriver").toFile())
                .build(),
            options);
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
      Files.write(
          Files.createDirectories(Path.of("target/screenshots"))
              .resolve(name + "-" + scheme + ".png"),
          browser.getScreenshotAs(OutputType.BYTES));
    }
    assertThat(backgrounds).hasSize(2);
  }

  @Test
  void anEmptyFleetSaysWhatToDo() throws IOException {
    try (Lab empty = new Lab(Lab.sqlite(folder))) {
      open(empty, "/");
      assertThat(texts("main").get(0)).contains("busgauge-agent run --collector");
      inspect("empty");
    }
  }

  @Test
  void findingsComeFirstAndSearchNarrowsTheGrid() throws IOException {
    open(lab, "/");
    assertThat(texts("h2").get(0)).isEqualTo("Findings");
    assertThat(texts(".banner").get(0)).contains("Simulated");
    assertThat(texts(".finding"))
        .hasSize(4)
        .anyMatch(text -> text.contains("5 hosts") && text.contains("driver 575.51.03"));
    assertThat(texts(".cells a")).hasSize(77);
    inspect("fleet");
    browser.findElement(By.name("q")).sendKeys("575.51", Keys.ENTER);
    Wait.until(() -> browser.getCurrentUrl().contains("575.51"));
    assertThat(texts(".grid h3")).containsExactly("sim-01", "sim-02", "sim-03", "sim-04", "sim-05");
  }

  @Test
  void aCardsPageHasItsHistoryFlagsAndPath() throws IOException {
    open(lab, "/?q=sim-01");
    browser.findElement(By.cssSelector(".cells a")).click();
    assertThat(texts("svg .change text")).containsExactly("driver", "driver");
    assertThat(texts("svg .baseline")).hasSize(2);
    assertThat(texts("#flags").get(0))
        .contains("map_invalidate", "host_nv", "where such a buffer lives");
    inspect("card");
    browser.findElement(By.cssSelector("#flags a[href*='series=map']")).click();
    assertThat(texts("svg")).hasSize(3);
    open(lab, "/card?host=sim-09&pci=9a:00.0");
    assertThat(texts(".hop.low").get(0)).contains("Gen5 x8", "can do Gen5 x16");
  }

  @Test
  void driversAndChipsetsStandSideBySide() throws IOException {
    open(lab, "/compare");
    assertThat(texts(".bars tr:has(.low) td:first-child")).contains("575.51.03", "1022:1483");
    inspect("side-by-side");
  }

  @Test
  void markupInANameStaysTextOnEveryView() throws IOException {
    open(lab, "/?q=" + URLEncoder.encode(MARKUP, UTF_8));
    assertThat(browser.findElement(By.name("q")).getDomProperty("value")).isEqualTo(MARKUP);
    inspect("markup-fleet");
    browser.findElement(By.cssSelector(".cells a")).click();
    assertThat(texts(".model")).containsExactly(MARKUP);
    inspect("markup-card");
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
  }
}
