package busgauge.agent.explore;

import static java.util.stream.Collectors.joining;

import busgauge.format.Units;
import busgauge.v1.Measurement;
import com.google.common.xml.XmlEscapers;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws curves as a stand-alone SVG picture. */
public final class SvgPlot {
  private static final int LEFT = 70;
  private static final int TOP = 56;
  private static final int WIDTH = 700;
  private static final int HEIGHT = 340;
  private static final int LINE = 20;

  /** Told apart with any kind of colour vision. */
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

  private final Curves curves;
  private final StringBuilder svg = new StringBuilder();

  private SvgPlot(Curves curves) {
    this.curves = curves;
  }

  public static String draw(Curves curves) {
    SvgPlot plot = new SvgPlot(curves);
    int height = TOP + HEIGHT + 50 + LINE * curves.byName().size();
    plot.svg.append(
        String.format(
            Locale.ROOT,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d"
                + " %2$d' font-family='sans-serif' font-size='13'>%n<rect width='100%%'"
                + " height='100%%' fill='white'/>%n",
            LEFT + WIDTH + 40,
            height));
    plot.text(LEFT, 24, "start", curves.title());
    plot.axes();
    int index = 0;
    for (Map.Entry<String, List<Measurement>> curve : curves.byName().entrySet()) {
      plot.curve(index++, curve.getKey(), curve.getValue());
    }
    return plot.svg.append("</svg>\n").toString();
  }

  private void axes() {
    text(LEFT - 8, TOP - 16, "end", "GB/s");
    for (int fifth = 0; fifth <= 5; fifth++) {
      double rate = curves.topBytesPerSecond() * fifth / 5;
      line(point(LEFT, y(rate)) + point(LEFT + WIDTH, y(rate)), "#dddddd", 1);
      text(
          LEFT - 8,
          y(rate) + 4,
          "end",
          Units.decimal(rate / 1e9, curves.topBytesPerSecond() < 1e9 ? 3 : 1));
    }
    for (long size : curves.ticks(10)) {
      line(point(x(size), TOP) + point(x(size), TOP + HEIGHT), "#eeeeee", 1);
      text(x(size), TOP + HEIGHT + LINE, "middle", Units.size(size));
    }
  }

  private void curve(int index, String name, List<Measurement> points) {
    String colour = COLOURS.get(index % COLOURS.size());
    line(
        points.stream()
            .map(point -> point(x(point.getSeries().getSizeBytes()), y(point.getBytesPerSecond())))
            .collect(joining()),
        colour,
        2);
    for (Measurement point : points) {
      svg.append(
          String.format(
              Locale.ROOT,
              "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>%n",
              x(point.getSeries().getSizeBytes()),
              y(point.getBytesPerSecond()),
              colour));
    }
    int legendY = TOP + HEIGHT + 44 + LINE * index;
    line(point(LEFT, legendY) + point(LEFT + 24, legendY), colour, 3);
    text(LEFT + 32, legendY + 4, "start", name);
  }

  private double x(long sizeBytes) {
    return LEFT + WIDTH * curves.x(sizeBytes);
  }

  private double y(double bytesPerSecond) {
    return TOP + HEIGHT * (1 - bytesPerSecond / curves.topBytesPerSecond());
  }

  private static String point(double x, double y) {
    return String.format(Locale.ROOT, "%.1f,%.1f ", x, y);
  }

  private void line(String points, String colour, int width) {
    svg.append(
        String.format(
            Locale.ROOT,
            "<polyline points='%s' fill='none' stroke='%s' stroke-width='%d'/>%n",
            points,
            colour,
            width));
  }

  private void text(double x, double y, String anchor, String text) {
    svg.append(
        String.format(
            Locale.ROOT,
            "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>%n",
            x,
            y,
            anchor,
            XmlEscapers.xmlContentEscaper().escape(text)));
  }
}
