/** Turns a snapshot of the fleet into Prometheus samples. */
package busgauge.collector.metrics;
