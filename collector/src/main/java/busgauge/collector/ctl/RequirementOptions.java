package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.format.Units;
import busgauge.v1.Requirements;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The figures that {@code qualify} and {@code expect} hold a host to. */
final class RequirementOptions {
  private static final Pattern LINK = Pattern.compile("(?i)(?:gen ?)?([1-6]) ?x(\\d\\d?)");

  @Option(names = "--cards", paramLabel = "N", description = "How many cards each must have.")
  @Nullable Integer cards;

  @Option(
      names = "--link",
      paramLabel = "LINK",
      description = "The least link of each card, such as gen5x16.")
  @Nullable String link;

  @Option(
      names = "--min",
      paramLabel = "RATE",
      description = "The least pinned rate of each card, each way, such as 50GB/s.")
  @Nullable String min;

  Requirements required() {
    Requirements.Builder request = Requirements.newBuilder();
    if (cards != null) {
      if (cards < 1) {
        throw CommandFailure.badInput("--cards must be at least 1");
      }
      request.setCards(cards);
    }
    if (link != null) {
      Matcher parts = LINK.matcher(link.strip());
      if (!parts.matches() || Integer.parseInt(parts.group(2)) == 0) {
        throw CommandFailure.badInput("--link: '" + link + "' is not a link, such as gen5x16");
      }
      request
          .setLinkGeneration(Integer.parseInt(parts.group(1)))
          .setLinkWidth(Integer.parseInt(parts.group(2)));
    }
    if (min != null) {
      request.setMinBytesPerSecond(CommandFailure.parsing("--min", min, Units::parseRate));
    }
    return request.build();
  }
}
