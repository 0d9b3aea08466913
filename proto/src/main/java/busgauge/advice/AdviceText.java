package busgauge.advice;

import busgauge.format.JsonObject;
import busgauge.model.Vocabulary;
import busgauge.v1.Advice;

/** How advice is shown. */
public final class AdviceText {
  private AdviceText() {}

  public static String topic(Advice advice) {
    return Vocabulary.ADVICE.word(advice.getTopic());
  }

  /** Its {@code text} includes the remedy, so that one field tells it all. */
  public static JsonObject json(Advice advice) {
    return new JsonObject()
        .put("topic", topic(advice))
        .put("text", advice.getText() + " " + advice.getRemedy())
        .put("remedy", advice.getRemedy());
  }
}
