package busgauge.agent.idle;

import busgauge.v1.Card;

/** Tells whether others are using a card. */
public interface UsageCheck {
  /** {@code probePid} is 0 unless the moment is during a run. */
  Usage usage(Card card, Usage.Moment moment, long probePid);
}
