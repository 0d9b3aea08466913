package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.HeadingAnchorExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** docs/runbook.md, which the build puts beside this class. */
final class RunbookPage {
  private RunbookPage() {}

  static String render() {
    List<Extension> extensions = List.of(TablesExtension.create(), HeadingAnchorExtension.create());
    try {
      String markdown =
          Resources.toString(Resources.getResource(RunbookPage.class, "runbook.md"), UTF_8);
      String html =
          HtmlRenderer.builder()
              .extensions(extensions)
              .escapeHtml(true)
              .build()
              .render(Parser.builder().extensions(extensions).build().parse(markdown));
      return Templates.render(
          "runbook", new Templates.Frame("Runbook", false, false), Map.of("html", html));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
