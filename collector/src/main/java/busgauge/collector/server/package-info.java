/** The {@code busgauge-collector} command, which wires the other packages together. */
package busgauge.collector.server;
