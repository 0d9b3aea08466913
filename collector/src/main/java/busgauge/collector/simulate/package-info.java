/** Simulated cards, for the demo, the load generator and tests. */
package busgauge.collector.simulate;
