/**
 * Says what is normal for a card, why one is slower, and what to change. The agent and the
 * collector both use it.
 */
package busgauge.advice;
