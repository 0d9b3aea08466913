/** Decides whether a card may be touched now, and notices a job that starts meanwhile. */
package busgauge.agent.idle;
