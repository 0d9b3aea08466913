package busgauge.collector.notify;

import com.google.common.collect.Comparators;
import com.google.common.primitives.Doubles;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;

/** A webhook answered, but did not take the message. */
final class WebhookRefusal extends IOException {
  private static final long serialVersionUID = 1;
  private static final Duration LONGEST_WAIT = Duration.ofHours(1);

  private final int status;
  private final String retryAfter;

  WebhookRefusal(HttpResponse<?> reply) {
    super("the webhook answered with HTTP status " + reply.statusCode());
    status = reply.statusCode();
    retryAfter = reply.headers().firstValue("Retry-After").orElse("");
  }

  /** Whether another message might be taken. The two exceptions are a timeout and a rate limit. */
  boolean mayBeOfThisMessage() {
    return status / 100 == 4 && status != 408 && status != 429;
  }

  /**
   * What {@code Retry-After} asks for, as seconds or as a date; zero where it asks nothing
   * readable.
   */
  Duration askedWait(Instant now) {
    try {
      Double seconds = Doubles.tryParse(retryAfter);
      return Comparators.min(
          LONGEST_WAIT,
          seconds != null
              ? Duration.ofMillis(Math.round(1000 * seconds))
              : Duration.between(
                  now, DateTimeFormatter.RFC_1123_DATE_TIME.parse(retryAfter, Instant::from)));
    } catch (DateTimeParseException e) {
      return Duration.ZERO;
    }
  }
}
