/** Decides when to measure. */
package busgauge.agent.schedule;
