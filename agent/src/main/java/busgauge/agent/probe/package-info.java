/** Starts, questions and ends probe processes. */
package busgauge.agent.probe;
