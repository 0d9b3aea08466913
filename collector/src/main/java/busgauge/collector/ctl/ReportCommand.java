package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.format.JsonObject;
import busgauge.v1.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = "Write one self-contained HTML file about a card, for a vendor's support.")
final class ReportCommand implements Callable<Integer> {
  @Mixin PastOptions past;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The file to write. Default: busgauge-HOST-PCI.html.")
  @Nullable Path file;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Report report = client.operator(collector -> collector.getReport(past.request()));
    Path path =
        file != null
            ? file
            : Path.of(
                ("busgauge " + past.card.name + " " + past.card.pci)
                        .strip()
                        .replaceAll("[^\\w.]+", "-")
                    + ".html");
    Files.writeString(path, report.getHtml());
    output.either(new JsonObject().put("file", path.toString()), path.toString());
    return 0;
  }
}
