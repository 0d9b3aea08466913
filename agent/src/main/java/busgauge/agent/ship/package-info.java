/** Sends runs to a collector, or writes them to a text file. */
package busgauge.agent.ship;
