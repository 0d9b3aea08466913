/** Decides on the machine itself whether its cards are fit for jobs. */
package busgauge.agent.check;
