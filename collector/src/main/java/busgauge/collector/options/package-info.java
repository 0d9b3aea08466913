/** Command-line options that {@code busgauge} and {@code busgauge-collector} share. */
package busgauge.collector.options;
