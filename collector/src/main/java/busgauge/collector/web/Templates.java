package busgauge.collector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.collector.simulate.SimulatedCard;
import busgauge.v1.Card;
import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import com.google.common.collect.Lists;
import java.io.StringWriter;
import java.net.URLEncoder;
import java.util.ArrayList;

/** Fills the Mustache templates beside this class, which escape every value. */
final class Templates {
  private static final MustacheFactory FACTORY =
      new DefaultMustacheFactory("busgauge/collector/web");

  /**
   * What every view has. One that is {@code standalone} is a file, with no collector to link to.
   */
  record Frame(String title, boolean simulated, boolean standalone) {}

  private Templates() {}

  static String render(String template, Frame frame, Object... views) {
    StringWriter html = new StringWriter();
    FACTORY.compile(template + ".html").execute(html, new ArrayList<>(Lists.asList(frame, views)));
    return html.toString();
  }

  /** Relative, so that it holds behind a proxy's prefix. */
  static String cardLink(String host, String pci) {
    return "card?host=" + URLEncoder.encode(host, UTF_8) + "&pci=" + URLEncoder.encode(pci, UTF_8);
  }

  static boolean simulated(Card card) {
    return card.getPlatform().equals(SimulatedCard.PLATFORM);
  }
}
