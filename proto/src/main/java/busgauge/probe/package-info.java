/** The messages between an agent and its probe, and how they are framed. */
package busgauge.probe;
