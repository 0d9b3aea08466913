/** Metrics in Prometheus's text format, for the collector's scrape and the agent's text file. */
package busgauge.exposition;
