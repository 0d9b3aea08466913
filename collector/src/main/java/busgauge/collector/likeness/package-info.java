/** Compares a host with like hosts, for {@code qualify} and for the fleet's advice. */
package busgauge.collector.likeness;
