package busgauge.collector.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** A headless browser. {@code -Dscreenshots=true} leaves each view in target/screenshots. */
public final class Chromium {
  private Chromium() {}

  public static ChromeDriver start() throws IOException {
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
    return new ChromeDriver(
        new ChromeDriverService.Builder()
            .usingDriverExecutable(Child.find("chromedriver").toFile())
            .build(),
        options);
  }

  public static void setWidth(ChromeDriver browser, int width) {
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 2000, "deviceScaleFactor", 1, "mobile", false));
  }

  public static void photograph(ChromeDriver browser, String name) throws IOException {
    if (Boolean.getBoolean("screenshots")) {
      Files.write(
          Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
          browser.getScreenshotAs(OutputType.BYTES));
    }
  }
}
