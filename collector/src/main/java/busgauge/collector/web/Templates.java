package busgauge.collector.web;

import busgauge.collector.fleet.Cards;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.state.CardState;
import busgauge.v1.Card;
import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Map;
import java.util.stream.Stream;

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

  /** {@code path} is the one that was asked for, from which the way back is found. */
  static String error(String path, String message) {
    String up = "../".repeat(Math.max(0, CharMatcher.is('/').countIn(path) - 1));
    return render(
        "error",
        new Frame("Not here", false, false),
        Map.of("message", message, "base", up.isEmpty() ? "./" : up));
  }

  static boolean simulated(Stream<CardState> cards) {
    return cards.anyMatch(card -> simulated(Cards.facts(card).getCard()));
  }

  static boolean simulated(Card card) {
    return card.getPlatform().equals(SimulatedCard.PLATFORM);
  }
}
