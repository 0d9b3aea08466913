/** Checks the runs of agents and of imports, and hands them to the ledger. */
package busgauge.collector.ingest;
